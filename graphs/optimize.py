from caredio_graph import create_optimizer

graph = create_optimizer()
