kind: helper
prompt: |
  Answer the question from the passages below. For each point, copy a quote word for word, then say it in one sentence.
  Give no points if the passages do not answer it. Never do sums yourself: put them in "formula", such as 12 / 30.
