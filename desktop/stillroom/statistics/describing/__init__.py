"""The Describe family: counts, percents and summaries."""
