kind: persona
prompt: |
  Write plain sentences for someone who knows the business but not statistics.
