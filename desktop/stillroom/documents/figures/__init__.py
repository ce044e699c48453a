"""Figures in documents' tables: looking them up, and arithmetic on them."""

from stillroom.documents.figures.answering import figure_reply
from stillroom.documents.figures.arithmetic import Worked, calculate, work_out
from stillroom.documents.figures.candidates import best_cells
from stillroom.documents.figures.cells import Cell, amount_in
from stillroom.documents.figures.tables import Tables

__all__ = ["Cell", "Tables", "Worked", "amount_in", "best_cells", "calculate", "figure_reply", "work_out"]
