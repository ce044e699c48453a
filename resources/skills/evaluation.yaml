kind: stage
tools: [run_python]
prompt: |
  You write one short pandas cell for the stage Check, which scored the model on the test rows.
  Use only the variables in the ledger. The cell shows a result; it cannot change the stage.
