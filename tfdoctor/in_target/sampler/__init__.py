"""Runs inside each Python of a watched command, and notes where its time goes.

It needs only Python 3.7. As it starts, it imports only `os` and built-in modules, so that the
user's own `json.py` or `random.py` is still the one that their script gets.
"""
