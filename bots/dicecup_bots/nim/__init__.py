"""What our bots and the analysis know of Nim."""
