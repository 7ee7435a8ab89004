"""Turns what the worker gathers into a Snapshot. A probe that fails gives Unknown."""
