"""The contest: its league, uploads, queue of jobs, results and organiser."""
