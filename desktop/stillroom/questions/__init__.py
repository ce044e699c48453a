"""From English to a typed plan, and from a plan to an answer, with no language model.

`survey` describes the tables. `mentions` finds values, numbers and dates in a question, and `graph` links its words to
columns. A small network gives each word, column and mention its role (`parser`), `roles` makes a plan of those, and
`doubt` says how far to trust it. `headlines` reads the tersest questions without the network. `compile` writes a
plan's SQL, `wording` its reading, and `answer` its reply.
"""
