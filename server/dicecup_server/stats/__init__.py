"""Pure functions from results and times to the figures that reports show."""
