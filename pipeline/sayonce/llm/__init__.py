"""The way to a language model."""
