"""The method's maths as pure functions: no model, no I/O, no LangGraph."""
