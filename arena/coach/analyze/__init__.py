"""Measures a real bot against perfect play."""
