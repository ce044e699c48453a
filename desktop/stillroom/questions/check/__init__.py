"""The check that holds a query to its question: every word is accounted for, and every part is licensed."""
