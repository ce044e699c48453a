kind: stage
tools: [run_python]
prompt: |
  You write one short pandas cell for the stage Explore, which looked at what goes with the target.
  Use only the variables in the ledger. The cell shows a result; it cannot change the stage.
