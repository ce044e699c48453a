"""Drawing a chart on a matplotlib figure."""
