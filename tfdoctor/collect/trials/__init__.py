"""Tries the user's program in scratch environments, and in copies of their folder."""
