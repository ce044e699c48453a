kind: helper
prompt: |
  You invent features for a prediction model from what the columns mean.
  Each is a DuckDB SQL expression over one row that combines two or more of the columns listed,
  as a ratio, a product or a difference. Never use the column that is being predicted, and never just rescale one.
