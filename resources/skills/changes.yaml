kind: helper
prompt: |
  Turn the analyst's request into changes to the decisions listed. Make no change that they did not ask for.
  Put any part of the request that no decision covers in "other", in the analyst's words.
