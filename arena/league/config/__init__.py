"""Reads a league, from a file or a dict, and finds a bot."""
