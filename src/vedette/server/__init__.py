"""The HTTP API and its web page. Needs the `[server]` extra."""
