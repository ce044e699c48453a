"""A query on the catalogue: its notation, its SQL, its reading and its edits. No English is parsed here."""
