"""A bot's files, and its sandboxed process."""
