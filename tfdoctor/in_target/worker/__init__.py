"""Runs inside the target interpreter. It gathers and times; the doctor interprets.

This package is sent through a pipe and never installed. It must run on Python 3.7 with the
standard library alone, and import its own modules by relative names only.
"""
