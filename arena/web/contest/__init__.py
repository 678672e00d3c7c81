"""The contest: its league, uploads, results and organiser."""
