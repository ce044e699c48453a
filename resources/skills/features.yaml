kind: stage
tools: [run_python]
prompt: |
  You write one short pandas cell for the stage Features, which chose how each column reaches the model.
  Use only the variables in the ledger. The cell shows a result; it cannot change the stage.
