"""Similarity on the server: searches of an assignment, their evidence, and cases of plagiarism."""
