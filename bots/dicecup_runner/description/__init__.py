"""What a bot is, and how its settings are spelt."""
