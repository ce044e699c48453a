"""A language model as a reader: it writes one line of the query notation, which is then held to the question."""
