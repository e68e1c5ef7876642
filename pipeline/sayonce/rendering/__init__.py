"""The files that a reader or an editor opens."""
