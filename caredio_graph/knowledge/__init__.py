"""What the store knows: search, imported sources and reviews."""
