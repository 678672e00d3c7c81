"""The worker that does the queued jobs, and what it does for each kind."""
