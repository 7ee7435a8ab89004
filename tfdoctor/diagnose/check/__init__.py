"""Pure functions from a Snapshot to problems. `registry.MODULES` lists them in order."""
