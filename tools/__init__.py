"""Development programs, not shipped."""
