"""The report: what is in it, and writing it out."""
