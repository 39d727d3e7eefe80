"""A course's files, as validated models."""
