"""Pure functions from measured figures to findings."""
