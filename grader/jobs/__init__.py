"""Claims runs from the database, grades them and records the results."""
