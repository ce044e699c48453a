"""Laying a chart out as shapes and text, for the window and for exports alike."""
