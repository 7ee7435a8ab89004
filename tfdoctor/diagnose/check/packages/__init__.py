"""Installed packages: their versions, their files and their requirements."""
