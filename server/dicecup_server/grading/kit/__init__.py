"""The students' kit: the command `dicecup-kit`, which is plain Python, and in `packing` what makes its wheel."""
