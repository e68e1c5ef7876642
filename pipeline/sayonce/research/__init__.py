"""Finds evidence, in the sources of a brief and through tools."""
