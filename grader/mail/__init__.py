"""Mail is written to a table with the change that causes it, and sent from there in the background."""
