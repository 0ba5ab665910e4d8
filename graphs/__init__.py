"""The graphs that langgraph.json serves. `CAREDIO_*` variables configure them."""
