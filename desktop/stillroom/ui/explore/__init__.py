"""The Explore tab: fields on shelves, the result as a pivot or a chart, and the analyst's own SQL."""
