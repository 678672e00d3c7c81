"""A bot's process: how it is started, confined, reached, timed and ended."""
