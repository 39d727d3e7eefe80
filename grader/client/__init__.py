"""Talks to a Grader site from a student's computer. It starts quickly, and needs nothing of Linux."""
