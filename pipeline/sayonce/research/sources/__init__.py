"""The files, folders and URLs that a brief names, as passages that can be searched."""
