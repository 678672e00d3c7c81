"""A run's results, as people and programs read them."""
