"""Sets saved runs or snapshots side by side, and says why they differ."""
