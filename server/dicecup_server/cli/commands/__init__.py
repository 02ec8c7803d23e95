"""What each command takes and prints. A docstring is its `--help`."""
