"""The chain from a card on the bus to a computed op, link by link."""
