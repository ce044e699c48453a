"""Checking a project, and checking this computer."""
