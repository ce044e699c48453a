"""The words of a question, and all that each run of them could stand for."""
