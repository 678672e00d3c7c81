"""A league whose bots come and go: the `tables` in its one store, and the `lanes` that play what they lack."""
