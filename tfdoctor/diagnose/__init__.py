"""From documents to findings, by pure functions: one engine, and rules by subject."""
