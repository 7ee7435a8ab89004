"""What reports from inside the user's own program, for `check -- CMD` and `fix -- CMD`."""
