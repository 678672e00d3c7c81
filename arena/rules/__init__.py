"""The two games. Pure: no I/O, no clock, and chance only through a `Deck`.

`cards`, `options`, `hands` and `packed` are plain Python, so that a bot's process starts fast.
The other modules play many games side by side, as numpy arrays with a row for each game.
Totals and points are counted in half points throughout.
"""
