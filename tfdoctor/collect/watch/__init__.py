"""Runs the user's command, and records a Trace of it."""
