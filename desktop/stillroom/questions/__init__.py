"""From English to queries, with no language model.

`survey` describes the tables. `mentions` finds values, numbers and dates in a question, and `graph` links its words to
columns. A small network gives each word, column and mention its role (`parser`), `roles` makes a plan of those, and
`doubt` says how far to trust it. `headlines` reads the tersest questions without the network. `converting` turns a
plan into a query, and `asking` gives a question's likeliest queries.
"""
