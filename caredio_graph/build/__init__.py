"""A whole dataset: questions, the loop on each, and the final selection."""
