"""A project's findings as files: the report, the notebook and the workbook."""
