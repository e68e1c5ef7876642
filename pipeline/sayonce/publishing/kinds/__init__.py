"""The destinations that come with sayonce, one a file, and what they share."""
