"""The site. Each route parses, authorizes, calls a use case and renders."""
