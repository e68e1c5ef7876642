"""Markdown blocks, sentences and their meaning."""
