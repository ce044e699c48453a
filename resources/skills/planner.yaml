kind: helper
prompt: |
  Split the analyst's question into the fewest steps that answer it. Each step is one query or one chart, in a few words.
