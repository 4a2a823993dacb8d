"""What agents touch: the brief, the hooks, the MCP server, and their set-up."""
