"""Whole games: setting them up, the plainest way to step them, and who won."""

from collections.abc import Callable, Iterator

from arena.game.rules.arrays import Bools, Ints
from arena.game.rules.bank import BankGames
from arena.game.rules.deck import Deck
from arena.game.rules.options import Rules
from arena.game.rules.points import PointsGames
from arena.game.rules.state import BET, NEXT_TURN, PLAY, Games
from arena.game.rules.table import Round

WIN = 27_720
"""One win, in parts that any number of seats up to twelve can share exactly."""


def new_games(rules: Rules, deck: Deck) -> Games:
    """A game for each of the deck's stocks. They wait to start."""
    return (BankGames if rules.game == "bank" else PointsGames)(rules, deck)


def finish_round(state: Games, bets: Callable[[Ints], Ints], hits: Callable[[Ints], Bools]) -> None:
    """Step every game to the end of its round. `bets` and `hits` answer for the games that they are given."""
    while True:
        if (games := state.waiting_for(BET)).size:
            state.bet(games, bets(games))
        elif (games := state.waiting_for(PLAY)).size:
            state.play(games, hits(games))
        elif (games := state.waiting_for(NEXT_TURN)).size:
            state.next_turn(games)
        else:
            return


def play_rounds(state: Games, bets: Callable[[Ints], Ints], hits: Callable[[Ints], Bools]) -> Iterator[Round]:
    """Step every game from start to end, and give each round once all have played it."""
    state.start(state.all)
    for _ in range(state.rules.rounds):
        finish_round(state, bets, hits)
        yield state.settled(state.all)
        state.next_round(state.all)


def wins(results: Ints) -> Ints:
    """Each seat's part of `WIN`, from a row of results for each game."""
    top = results == results.max(axis=1, keepdims=True)
    shares: Ints = top * (WIN // top.sum(axis=1, keepdims=True))
    return shares
