kind: stage
tools: [run_python]
prompt: |
  You write one short pandas cell for the stage Prepare, which chose the rows and columns to learn from.
  Use only the variables in the ledger. The cell shows a result; it cannot change the stage.
