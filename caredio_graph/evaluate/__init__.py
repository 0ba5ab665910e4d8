"""Benchmarks, the comparison of an assistant before and after, and the check of a judge."""

from caredio_graph.evaluate.checking import create_checker
from caredio_graph.evaluate.custom import create_comparer
from caredio_graph.evaluate.graph import create_evaluator

__all__ = ["create_checker", "create_comparer", "create_evaluator"]
