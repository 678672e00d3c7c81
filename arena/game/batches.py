"""Many views at once, for `play_batch` and `bet_batch`. It imports numpy only when a bot asks for arrays."""

from collections.abc import Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

from arena.game.situation import pack_situations
from arena.game.view import PackedViews, Setting, View, views

if TYPE_CHECKING:
    from arena.game.observations import Observations
    from arena.game.rules.arrays import Ints


class Views(Sequence[View]):
    """One seat's views of several games: a sequence of `View`. `batch` builds one for a test."""

    def __init__(self, setting: Setting, packed: PackedViews) -> None:
        self._setting = setting
        self._packed = packed
        self._part_of: tuple[Views, slice] | None = None

    def __len__(self) -> int:
        return len(self._packed)

    @overload
    def __getitem__(self, index: int) -> View: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[View]: ...
    def __getitem__(self, index: int | slice) -> View | Sequence[View]:
        return self._views[index]

    def __iter__(self) -> Iterator[View]:
        return iter(self._views)

    @cached_property
    def observations(self) -> "Observations":
        """A float32 matrix, with the training environment's row for each view."""
        if self._part_of:
            whole, rows = self._part_of
            return whole.observations[rows].copy()
        from arena.game.observations import Seen, observe

        return observe(self._setting.rules, Seen.of(self._packed))

    def bets(self, actions: Any, bet_levels: int = 2) -> "Ints":
        """The chips for the training environment's action in each view.

        Args:
            actions: A whole number for each view, from 0 for the least bet to `bet_levels - 1` for the most.
            bet_levels: How many bets there are to choose from, as in the environment in which the bot trained.
        """
        import numpy as np

        from arena.game.observations import Seen, chips_for

        levels, rules = np.asarray(actions).reshape(-1), self._setting.rules
        if len(levels) != len(self):
            raise ValueError(f"views.bets got {len(levels)} actions for {len(self)} views.")
        if bet_levels < 2 or not ((levels >= 0) & (levels < bet_levels) & (levels == levels.astype(int))).all():
            raise ValueError(f"views.bets takes whole actions below bet_levels, which is {bet_levels} and at least 2.")
        return chips_for(levels, bet_levels, rules.min_bet, Seen.of(self._packed).most_bets(rules))

    def _part(self, start: int, stop: int) -> "Views":
        """Parts share the work of the observations, which costs much the same at any size."""
        part = Views(self._setting, self._packed.part(start, stop))
        part._part_of = self, slice(start, stop)
        return part

    @cached_property
    def _views(self) -> list[View]:
        return list(views(self._setting, self._packed))


def batch(situations: Sequence[View]) -> Views:
    """Views that `situation` has built, as `play_batch` would get them.

    Args:
        situations: One or more views, all with the same rules, seat and kind of decision.
    """
    if len({(view.rules, view.seat, view._packed.ask) for view in situations}) != 1:
        raise ValueError("A batch needs one or more views, all with the same rules, seat and kind of decision.")
    return Views(situations[0]._setting, pack_situations(situations))
