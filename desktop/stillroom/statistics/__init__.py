"""The analyses of the Statistics menu. Each is a function from a `Sample` and its options to `Findings`."""
