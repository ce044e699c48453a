"""From English to queries, with no language model.

`spans` finds all that a question's words could stand for, and `exact` reads them by a grammar. `check` holds a query to
its question, and `asking` decides whether a reading is stated as the answer, or offered.

A small network reads each question too (`guessing`). It seconds or doubts the grammar's reading, and answers behind the
check where the grammar cannot. For it, `survey` describes the tables, `mentions` finds values, and `graph` links words
to columns. `parser` gives each its role, `roles` makes a plan of those, `doubt` says how far to trust it, and
`converting` turns it into a query.
"""
