"""Turns the bytes of an upload into named source files."""
