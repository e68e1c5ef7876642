"""Real destinations. Each can also do what its editor and its readers would."""
