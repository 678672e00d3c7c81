"""Reads a league, from a file or a dict, and refuses a wrong one before any play."""
