"""Stored games, ready to be put through the rules again."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import numpy as np

from arena.errors import ArenaError
from arena.model import packing
from arena.model.match import MatchRecord
from arena.rules.options import Rules
from arena.rules.round import Round
from arena.rules.transcript import Playback, Transcript, TranscriptError


class StoredGames(Playback):
    """Some games of each of some matches, side by side. They must end in their stored results."""

    def __init__(self, rules: Rules, games: Sequence[tuple[MatchRecord, Sequence[int]]]) -> None:
        parts = [packing.unpack_transcript(match.transcript, match.deals).of_games(its) for match, its in games]
        super().__init__(rules, Transcript.joined(parts))
        results = [packing.unpack_results(match.results, rules.seats)[list(its)] for match, its in games]
        self._scores = np.concatenate(results).ravel() + rules.starting_score

    def rounds(self) -> Iterator[Round]:
        yield from super().rounds()
        if (self.state.table.scores != self._scores).any():
            raise TranscriptError("its draws and decisions do not give its stored results")


@contextmanager
def damage_to(matches: Sequence[MatchRecord]) -> Iterator[None]:
    """Blames these matches for whatever goes wrong in reading or replaying them."""
    try:
        yield
    except (ValueError, IndexError) as error:
        keys = " or ".join(dict.fromkeys(match.key[:12] for match in matches))
        raise ArenaError(f"Match {keys} is damaged: {error}.") from error
