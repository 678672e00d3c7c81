"""Inside a Python bot's process: load it, and answer the referee."""
