"""Exact values and equilibria, on the same rules that the referee plays by."""
