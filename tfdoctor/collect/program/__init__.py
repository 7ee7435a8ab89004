"""Runs the user's own command, and says how it ended."""
