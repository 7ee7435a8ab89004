"""What `explain` says of a log: its causes, confirmed by `check` where there is a target."""
