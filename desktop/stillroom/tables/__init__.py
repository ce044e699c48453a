"""Tables: reading files, typed steps, profiles and queries. Nothing here knows of a project."""
