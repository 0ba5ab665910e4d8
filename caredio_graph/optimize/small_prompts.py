"""The prompts of a small model that writes."""
