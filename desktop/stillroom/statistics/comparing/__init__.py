"""The Compare family: averages, ranks and shares, between groups or between measurements of the same rows."""
