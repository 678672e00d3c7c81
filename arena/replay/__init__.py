"""Stored games, found and put through the rules again."""
