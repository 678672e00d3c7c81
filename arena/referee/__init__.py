"""Plays one match: a spec in, a record out."""
