"""How a term ends for each student: credit, the exam, the grade, and the list for the registry."""
