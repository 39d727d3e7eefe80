"""The JSON API. Its routes take the same access rules, and call the same use cases, as the pages."""
