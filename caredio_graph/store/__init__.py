"""Exemplars in Chroma."""

from caredio_graph.store.exemplars import Exemplars, Store

__all__ = ["Exemplars", "Store"]
