"""What a server needs: limits on each request, token authentication, and the worker graph."""

from caredio_graph.cultures.languages import normalise_language
from caredio_graph.serving.guard import limited
from caredio_graph.serving.limits import Limits
from caredio_graph.serving.worker import create_worker

__all__ = ["Limits", "create_worker", "limited"]

# LangGraph validates a job's or a thread's cultures on the event loop, where Babel must not load its files.
normalise_language("en")
