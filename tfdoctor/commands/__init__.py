"""One module for each command: the only code that both collects and judges."""
