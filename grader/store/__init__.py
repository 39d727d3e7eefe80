"""The database: its tables, their migrations, and transactions."""
