"""Finds the interpreter to examine, and runs the worker in it."""
