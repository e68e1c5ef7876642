"""Learning from what editors change: house lessons, training data, and a better judging prompt."""
