"""Workers, pipes, trees of processes, their clock, the sandbox and its limits."""
