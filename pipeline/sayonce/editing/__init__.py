"""Checks, and the loop that patches what they find."""
