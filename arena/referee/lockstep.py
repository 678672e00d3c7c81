"""The order in which the referee steps a match's games: a whole turn at a time, for one seat at a time.

A hand that busts or reaches 7½ is not asked again, so the number of requests in a turn tells of a hidden card.
Here no other seat is asked anything until the turn has ended in all its games, and the choice of the next seat rests
only on whose turn it is in each. So a bot learns nothing from when it is asked, and the order never depends on timing.
"""

from collections.abc import Iterator, Sequence

import numpy as np

from arena.referee.requests import Requests
from arena.referee.seats import Seats
from arena.rules.round import Round
from arena.rules.state import BET, NEXT_ROUND, NEXT_TURN, PLAY, START, Games


def play_in_lockstep(state: Games, matches: Sequence[Seats]) -> Iterator[Round]:
    """Play every started game to its end, and give the rounds as they are settled.

    Games need not be at the same round. Those whose first dealers differ soon fall in with each other,
    so that one request serves nearly all. The games are shared equally among the matches, and each match gets
    the very requests that it would get alone. `MatchCutShort` is raised once all are cut short.
    """
    requests, size = Requests(state, matches), state.rules.seats
    seats = [0] * len(matches)
    while (state.waits_for != START).any():
        while (games := state.waiting_for(BET)).size:
            state.bet(games, requests.bets(games))
        if (games := state.waiting_for(PLAY)).size:
            match, waiting = requests.match_of[games], state.seat[games]
            counts = np.bincount(match * size + waiting, minlength=len(matches) * size).reshape(-1, size)
            seats = list(map(_next_seat, seats, counts.tolist()))
            requests.play_turn(games[waiting == np.array(seats)[match]], seats)
        state.next_turn(state.waiting_for(NEXT_TURN))
        if (games := state.waiting_for(NEXT_ROUND)).size:
            settled = state.settled(games)
            requests.announce(settled)
            yield settled
            state.next_round(games)


def _next_seat(last: int, games_waiting: list[int]) -> int:
    """The seat for which most games wait. But many wait for the same seat when the bank has just played and is now
    first, and to serve those at once keeps all the games together: heads-up, it saves a quarter of the turns.
    """
    most = max(games_waiting)
    return last if 3 * games_waiting[last] >= most else games_waiting.index(most)
