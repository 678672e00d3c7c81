"""A match as plain data: the spec goes to a referee, and the record comes back.

The byte formats belong to the store's version. Each blob is little-endian and wrapped in zlib:

- `results`: an int64 for each game and seat, in half points or net chips.
- `adjusted`: the same less luck, as float32. Under `rank_by: wins`, the share of the win less luck.
- `transcript`: as uint32, each game's number of draws, then of moves, then of bets. Then, game by game, all draws
  (uint8: 4 * rank + suit, in the order of the codes), all moves (uint8: 1 is a hit) and all bets (int32).
"""

import zlib

import numpy as np
from msgspec import Struct

from arena.errors import ArenaError
from arena.game.rules.arrays import Floats, Ints
from arena.game.rules.transcript import Stream, Transcript
from arena.language import tr
from arena.league.model import Variant
from arena.runner.bot import Bot, Conditions, SeatRecord

ENGINE = "2"
"""Raise it whenever the same spec could give another record.

Every match then has a new key, and runs of other engines open but are neither resumed nor reused.
"""
_LEVEL = 1
_STREAM_TYPES = ("u1", "u1", "<i4")


class MatchSpec(Struct, frozen=True):
    """One table, one seating and one block of deals."""

    key: str
    """A hash of all that decides the match."""
    variant: Variant
    table_id: str
    first_deal: int
    deals: int
    rotation: int
    seating: tuple[Bot, ...]
    deck_key: bytes
    """Decides the shuffles. It never leaves the referee."""
    rng_keys: tuple[str, ...]
    """For each seat's own randomness. They say nothing of `deck_key`."""
    conditions: Conditions


class MatchRecord(Struct):
    """The byte fields are in the formats of `arena.league.match`, and empty if the match was cut short."""

    key: str
    variant: str
    table_id: str
    first_deal: int
    deals: int
    rotation: int
    seats: list[SeatRecord]
    results: bytes = b""
    """Each game's points or net chips, by seat."""
    adjusted: bytes = b""
    """The same less luck. Also empty where luck is not adjusted."""
    transcript: bytes = b""
    logs: list[bytes] = []
    """What each bot printed. It goes to the log files, and not into the store."""

    def game_id(self, game: int) -> str:
        return f"{self.key[:12]}-{game}"

    def deal_id(self, game: int) -> str:
        return f"{self.table_id[:12]}-{self.first_deal + game}"


def engine_in_a_key() -> str:
    """The stored matches of engine 2 have "1" in their keys, and so in their games' ids."""
    return "1" if ENGINE == "2" else ENGINE


def pack_results(results: Ints) -> bytes:
    return zlib.compress(results.astype("<i8").tobytes(), _LEVEL)


def unpack_results(data: bytes, seats: int) -> Ints:
    return np.frombuffer(_decompress(data), "<i8").reshape(-1, seats)


def pack_adjusted(adjusted: Floats) -> bytes:
    return zlib.compress(adjusted.astype("<f4").tobytes(), 0)  # These do not shrink; zlib adds a checksum.


def unpack_adjusted(data: bytes, seats: int) -> Floats:
    return np.frombuffer(_decompress(data), "<f4").reshape(-1, seats).astype(float)


def pack_transcript(transcript: Transcript) -> bytes:
    streams = (transcript.draws, transcript.hits, transcript.bets)
    parts = [stream.lengths.astype("<u4") for stream in streams]
    parts += [stream.values.astype(kind) for stream, kind in zip(streams, _STREAM_TYPES, strict=True)]
    return zlib.compress(b"".join(part.tobytes() for part in parts), _LEVEL)


def unpack_transcript(data: bytes, games: int) -> Transcript:
    plain = _decompress(data)
    all_lengths = np.frombuffer(plain, "<u4", 3 * games).reshape(3, games)
    offset = all_lengths.nbytes
    streams = []
    for lengths, kind in zip(all_lengths.astype(np.intp), _STREAM_TYPES, strict=True):
        values = np.frombuffer(plain, kind, lengths.sum(), offset)
        offset += values.nbytes
        streams.append(Stream(lengths, values))
    return Transcript(*streams)


def _decompress(data: bytes) -> bytes:
    try:
        return zlib.decompress(data)
    except (zlib.error, TypeError) as error:
        raise ArenaError(tr("The run is damaged: a stored match cannot be unpacked ({error}).", error=error)) from error
