"""Figures drawn with Pillow: the cover, and whatever has words or numbers in it."""
