"""The long-running interfaces: MCP and the dashboard."""
