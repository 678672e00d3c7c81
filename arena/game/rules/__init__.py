"""The two games. Pure: no I/O, no clock, and chance only through a `Deck`.

To check them against the rule book, read `hands` (what a hand is worth), `state` (what both games share),
and then `bank` and `points`.

`options` declares what a variant may change, and `facts` is what the rest of arena asks about a game.

`cards`, `hands`, `options` and `facts` are plain Python, so that a bot's process starts fast.
The other modules play many games side by side, as numpy arrays: `games` and `hands` are arrays of their numbers.
Totals and points are counted in half points throughout.
"""
