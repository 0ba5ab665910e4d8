from caredio_graph.cli import main

main()
