"""The confined Jupyter child in which cells and prediction models run."""
