"""The MCP front end: tool calls in, content blocks out."""
