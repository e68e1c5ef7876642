"""From a plan to prose."""
