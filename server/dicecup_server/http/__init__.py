"""The API and the pages, which share their port with the bots' websocket."""
