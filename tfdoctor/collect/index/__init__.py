"""The package index, through uv."""
