"""The luck in each card: the value of the position after it, less the average over all that could have come.

That averages zero whatever the bots do, so subtracting it leaves every mean unbiased. The idea is AIVAT's
(Burch, Schmid, Moravčík, Morrill and Bowling, AAAI 2018). docs/explanation/ranking.md explains it.
"""

from arena.game.luck.score import luck_in_score
from arena.game.luck.wins import luck_in_wins

__all__ = ["luck_in_score", "luck_in_wins"]
