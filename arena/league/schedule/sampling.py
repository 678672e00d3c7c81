"""A balanced sample of the tables of a round robin.

The bots stand in a ring. A table, together with all its turns round the ring, seats every bot equally often,
and how often two bots meet then depends only on how far apart they stand. Tables are added a whole orbit at
a time, each chosen to even out those distances.
"""

import math
import random
from collections import Counter
from itertools import islice, permutations

_CANDIDATES = 200


def sample_size(bots: int, seats: int, most: int) -> int:
    """The most tables, up to `most`, that seat everyone equally often; more if it takes more."""
    step = bots // math.gcd(bots, seats)
    return max(step, most - most % step)


def balanced_tables(bots: int, seats: int, most: int, rng: random.Random) -> list[tuple[int, ...]]:
    ring = rng.sample(range(bots), bots)
    wanted = sample_size(bots, seats, most)
    periods = [bots // parts for parts in range(1, seats + 1) if bots % parts == seats % parts == 0]
    tables: dict[frozenset[int], None] = {}
    meetings: Counter[int] = Counter()
    tries = max(10, _CANDIDATES * min(1000, wanted) // wanted)

    def unused(period: int) -> list[frozenset[int]]:
        """Some new tables that repeat with this period round the ring, and so have an orbit that short."""
        draws = (rng.sample(range(period), seats * period // bots) for _ in range(10 * tries))
        drawn = (frozenset(place for start in starts for place in range(start, bots, period)) for starts in draws)
        return list(islice((table for table in drawn if table not in tables), tries))

    while room := wanted - len(tables):
        # Short orbits are uneven, so they fill the remainder first and the full ones make up for them.
        fitting = sorted((period for period in periods if period <= room), key=lambda period: period > room % bots)
        candidates = next(filter(None, map(unused, fitting)), None)
        if not candidates:
            break
        best = min(candidates, key=lambda table: _unevenness(meetings + _meetings(table, bots), bots))
        meetings += _meetings(best, bots)
        tables |= dict.fromkeys(frozenset((place + turn) % bots for place in best) for turn in range(bots))
    return [tuple(sorted(ring[place] for place in table)) for table in tables]


def _meetings(table: frozenset[int], bots: int) -> Counter[int]:
    """How often the orbit of `table` seats together two bots at each distance."""
    distances = Counter((one - other) % bots for one, other in permutations(table, 2))
    symmetries = 1 + sum(times == len(table) for times in distances.values())
    return Counter({distance: times // symmetries for distance, times in distances.items()})


def _unevenness(meetings: Counter[int], bots: int) -> float:
    """The variance of the meetings over all distances, relative to their mean squared."""
    return (bots - 1) * sum(times * times for times in meetings.values()) / max(1, meetings.total()) ** 2
