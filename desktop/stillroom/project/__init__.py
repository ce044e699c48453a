"""The project file: one SQLite database that holds everything."""
