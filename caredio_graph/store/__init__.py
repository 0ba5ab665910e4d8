"""Exemplars, evidence and reviews in Chroma."""

from caredio_graph.store.collections import Collection, Holding, Store
from caredio_graph.store.snapshot import Snapshot

__all__ = ["Collection", "Holding", "Snapshot", "Store"]
