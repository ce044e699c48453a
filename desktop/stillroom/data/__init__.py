"""A project's tables: adding them, their steps, and what the analyst taught about them."""
