"""Pictures from another machine: the flow, the worker that runs it, and the way to order one."""
