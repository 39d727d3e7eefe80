"""Running an installation: its queue, its metrics and its backups."""
