"""Taking uploads, and reading them back."""
