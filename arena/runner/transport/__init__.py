"""How messages get to a bot and back."""
