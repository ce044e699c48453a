"""Tables that list things and their properties: price lists, schedules, specifications, results.

Their rows and columns are named loosely, so a cell is the one that a question singles out from the others, provided
that no word of the question asks for something else.
"""
