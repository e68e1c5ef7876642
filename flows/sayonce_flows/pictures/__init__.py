"""Pictures from another machine: the flow, and the worker that runs it."""
