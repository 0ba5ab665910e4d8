"""One self-contained HTML page about a workspace's builds and evaluations."""

from caredio_graph.report.page import write_report

__all__ = ["write_report"]
