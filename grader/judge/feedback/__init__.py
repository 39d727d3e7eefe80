"""Tells a student what went wrong, from public inputs alone."""
