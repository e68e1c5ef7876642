"""Turns a topic brief into a long-form article that says everything once."""
