"""Takes a post to its destinations: whole, exactly once, and as a draft unless told otherwise."""
