"""Runs `caredio build --server` against Aegra, on PostgreSQL, Redis and Chroma."""
