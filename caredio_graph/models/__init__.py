"""The one gateway to any LangChain model, and the local model."""
