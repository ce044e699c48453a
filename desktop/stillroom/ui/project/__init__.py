"""The Project menu: dialogs on the project as a whole."""
