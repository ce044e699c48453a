"""Prediction models: framing one, running its stages, and using it."""
