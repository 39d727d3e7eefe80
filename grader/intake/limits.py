"""The most that an upload may hold."""

MB = 1024 * 1024

MAX_UPLOAD_BYTES = 50 * MB  # all files as handed in
MAX_ENTRIES = 10_000
