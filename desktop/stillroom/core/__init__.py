"""What every layer shares: errors, records, events, settings and paths."""
