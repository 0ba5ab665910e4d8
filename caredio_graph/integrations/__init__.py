"""Putting the store to work in LangChain apps."""
