"""Finds solutions that share rare structure, and shows where. Needs no database and runs no code."""
