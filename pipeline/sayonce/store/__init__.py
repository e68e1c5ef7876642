"""The database: articles and the journal of model calls."""
