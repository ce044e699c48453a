"""From a file to typed rows.

`formats` turns every kind of file into delimited text, `layout` finds the table in it, `rows` streams that as text,
`guess` picks each column's reading, `convert` applies it, and `reader` runs them and writes the receipt.
`shortcuts` does the work of `convert` more quickly for long columns of the commonest kinds.
"""
