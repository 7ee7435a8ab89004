"""Known messages as data: signatures.yaml for the rules, and in_logs/ on top of it for logs."""
