"""From the world to documents. Nothing here judges."""
