"""The pipeline as a LangGraph graph, and the language model’s part in the chat."""
