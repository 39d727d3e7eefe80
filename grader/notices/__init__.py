"""Tells students what changed, what was announced and what is due."""
