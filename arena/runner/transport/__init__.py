"""How messages get to a bot and back. `base.Transport` is all that the rest of the runner knows of one."""
