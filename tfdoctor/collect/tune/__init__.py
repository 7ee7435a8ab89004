"""Finds the fastest settings for a command, among those that need no edit of it."""
