"""What a dataset costs, and how good it is, on the stand-in: ours beside the authors' pipeline."""
