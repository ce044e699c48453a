"""Documents: reading, indexing, searching, answering and summarising. Nothing here knows of a project."""
