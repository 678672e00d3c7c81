"""Runs inside a Python bot's process: loads its file and answers batches. The referee trusts none of it."""
