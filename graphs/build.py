from caredio_graph import create_builder

graph = create_builder()
