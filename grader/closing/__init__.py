"""After a term: freezing it, starting the next, and handing over or erasing a student's data."""
