"""The HTTP API, which shares its port with the bots' websocket."""
