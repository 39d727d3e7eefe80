"""Grades stored submissions again. New runs count for nothing until their regrade is applied."""
