"""Known messages as data. AREA.yaml lists them under the ids of that area's rules."""
