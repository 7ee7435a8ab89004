"""Trains on several workers, or reads such a training's logs."""
