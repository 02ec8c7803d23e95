"""Serial searches, each written once for every game. They know nothing of sockets, processes or asyncio."""
