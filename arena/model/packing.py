"""The byte formats of a stored match. They belong to the store's version: see docs/formats.md."""

import zlib

import numpy as np

from arena.errors import ArenaError
from arena.rules.arrays import Floats, Ints
from arena.rules.transcript import Stream, Transcript

_LEVEL = 1
_STREAM_TYPES = ("u1", "u1", "<i4")


def _decompress(data: bytes) -> bytes:
    try:
        return zlib.decompress(data)
    except (zlib.error, TypeError) as error:
        raise ArenaError(f"The run is damaged: a stored match cannot be unpacked ({error}).") from error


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
