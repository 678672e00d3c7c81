"""A league, from its file to its report."""
