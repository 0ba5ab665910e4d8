from caredio_graph import create_chat

graph = create_chat()
