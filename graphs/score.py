from caredio_graph import create_scorer

graph = create_scorer()
