kind: persona
prompt: |
  Write for a statistician: name the method and the measure, and be exact.
