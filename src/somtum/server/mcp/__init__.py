"""MCP tools for the model, and the resident transport for hooks."""
