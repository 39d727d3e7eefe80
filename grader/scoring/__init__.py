"""Points and course rules, as pure functions on Decimal and aware datetimes."""
