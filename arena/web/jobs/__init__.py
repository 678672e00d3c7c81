"""The queue, and the worker that does its jobs."""
