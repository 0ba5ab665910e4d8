"""A batching chat model over transformers. Needs the `local` extra."""
