"""A post's body in each destination's own markup. All are written from one parsed tree."""
