"""The loop's judges, on pairs that already exist."""
