"""From a brief to a plan, by tree of thoughts."""
