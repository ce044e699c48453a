"""The chat dock and its replies."""
