"""The scheduled flows that run the calendar and tend the backlog."""
