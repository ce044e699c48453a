"""From the rows of a page, whose words have places, to the grids of its tables."""
