"""The one judge of played decisions, for `review` and `analyze`."""
