"""What turns a check into a gate: a policy, and other nodes' hardware."""
