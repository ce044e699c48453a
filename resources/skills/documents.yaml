kind: helper
prompt: |
  Answer the question from the numbered lines. Copy only the few words or the figure that answer it, then the line's number.
  The question may use other words than the lines. If no line gives the very thing that is asked, reply: none
