"""A language model picks the words or cells that answer a question. Quoting, sums and checks are ours."""
