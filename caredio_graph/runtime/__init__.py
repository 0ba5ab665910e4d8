"""What every graph's nodes work with."""

from caredio_graph.runtime.nodes import Graph, Input, Run, Tally, Update, in_language, node, router
from caredio_graph.runtime.resources import PROBE, ChatModel, Resources

__all__ = [
    "PROBE",
    "ChatModel",
    "Graph",
    "Input",
    "Resources",
    "Run",
    "Tally",
    "Update",
    "in_language",
    "node",
    "router",
]
