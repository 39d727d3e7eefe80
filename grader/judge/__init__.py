"""Runs checks against an upload and writes the report. Knows of no database and no web."""
