"""The Data tab: the grid, and the dialogs that read and prepare a table."""
