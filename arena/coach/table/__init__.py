"""A game of a person against bots, for a page: the `game`, its `steps` as the person sees them, and `advice`."""
