"""The files that users give and get: rosters, positions, exports, plots and tokens."""
