"""From a view's shelves to its grid, chart and headline. Every figure comes from a query of the notation.

The `shelves` are a view tied to the catalogue, and the `cube` holds their figures at each level. The `grids`, `looks`
and `headlines` lay those out, and `viewing` puts them together.
"""
