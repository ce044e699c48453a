"""A project's documents: adding, indexing and showing them."""
