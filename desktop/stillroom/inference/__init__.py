"""Language models: the catalogue, installing them, and running one in a process of its own."""
