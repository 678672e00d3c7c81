"""Reads what people hand in: archives, notebooks, a platform's download and a roster. It runs none of it."""
