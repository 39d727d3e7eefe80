"""Runs untrusted Python and reports facts. Knows nothing of grading."""
