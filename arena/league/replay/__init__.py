"""Stored games, played again."""
