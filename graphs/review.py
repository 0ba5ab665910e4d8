from caredio_graph import create_reviewer

graph = create_reviewer()
