from caredio_graph.serving import graphs

graph = graphs.curate
