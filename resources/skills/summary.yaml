kind: helper
prompt: |
  Find the most important points of the text below. For each, copy a quote word for word, then say it in one short sentence.
