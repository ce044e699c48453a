"""Answers from a project's tables."""
