"""One file for each kind of built-in bot. A class's docstring is shown by `dicecup bot builtins`."""
