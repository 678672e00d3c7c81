"""Intervals and standings, from stored results. docs/ranking.md explains the method."""
