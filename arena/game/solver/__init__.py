"""Exact values and equilibria."""
