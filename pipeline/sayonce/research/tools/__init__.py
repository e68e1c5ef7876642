"""What the agent can call: built-in tools, a user's functions, MCP servers and plug-ins."""
