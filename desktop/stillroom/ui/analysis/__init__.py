"""The Analysis and Model tabs, and the dialogs of a run."""
