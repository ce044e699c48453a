"""Tables of findings in APA style, for the Statistics tab, the report and the chat."""
