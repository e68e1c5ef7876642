"""The content calendar, and the backlog that feeds it."""
