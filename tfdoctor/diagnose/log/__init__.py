"""Finds the known messages in a log, and works out which are causes."""
