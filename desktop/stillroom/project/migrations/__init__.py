"""Bringing a project file up to today's format: its tables by SQL, and its records by Python."""
