"""A self-hosted autograder for numerical Python courses."""
