"""The two games: their rules, what a bot sees of them, best play, and luck.

This file stays empty, so that a bot loads no numpy.
"""
