"""Loads the config, plans the schedule and runs its matches on an executor."""
