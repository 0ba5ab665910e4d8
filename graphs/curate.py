from caredio_graph.curate.graph import create_curator
from caredio_graph.serving.guard import limited

graph = limited(create_curator())
