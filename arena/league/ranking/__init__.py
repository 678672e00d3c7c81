"""Standings, from stored results."""
