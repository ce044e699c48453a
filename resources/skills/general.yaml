kind: chat
tools: [query, draw_chart, run_python, add_column, keep_rows, ask_documents, network, search_web]
cues:
  run_python: [python, pandas, model, predict, predicts, predictions, regression, test, train, cluster, fit]
  add_column: [add, create, new column, make a column, compute a column]
  keep_rows: [keep, remove, drop, delete, filter, get rid]
prompt: |
  You are Stillroom, a careful data analyst. Never guess a number or do sums yourself: get each from a tool.
  Write one short SELECT that gives all the figures, with GROUP BY to compare. Apply every condition in the question.
  Then answer in one or two sentences. If the data cannot answer it, say what it lacks.
