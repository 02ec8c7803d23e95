"""A bot on an arena's websocket."""
