"""The exact reader: a grammar over typed spans, and the query that its clauses come to."""
