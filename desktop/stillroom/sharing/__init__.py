"""A copy of the project to give away, and removal: both decide by the record of what each thing read."""
