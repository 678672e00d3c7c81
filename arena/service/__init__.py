"""Whole jobs, behind the commands and the Python API. They emit events, and never print."""
