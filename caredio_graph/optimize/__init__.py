"""The CAReDiO loop for one question."""
