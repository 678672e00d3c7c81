"""Environments for training a bot, on the referee's own rules. docs/reference/environments.md describes them.

Importing this registers `SevenAndAHalf-v0` with Gymnasium.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Any

from arena.errors import ArenaError

if TYPE_CHECKING:
    from pettingzoo import AECEnv


class _MissingExtra(ArenaError, ImportError):
    pass


@contextmanager
def _needs_the_extra() -> Iterator[None]:
    try:
        yield
    except ModuleNotFoundError as error:
        advice = "In arena's checkout, run: pip install '.[train]'"
        raise _MissingExtra(f"arena.env needs {error.name}, of the extra sette-arena[train]. {advice}") from error


with _needs_the_extra():
    import gymnasium

    from arena.env.gym_envs import SevenAndAHalfEnv, SevenAndAHalfVectorEnv

gymnasium.register(
    "SevenAndAHalf-v0", entry_point="arena.env:SevenAndAHalfEnv", vector_entry_point="arena.env:SevenAndAHalfVectorEnv"
)


def aec(**options: Any) -> "AECEnv":
    """A PettingZoo environment in which every seat is an agent.

    Args:
        **options: The options of the rules, and `rank_by`, `bet_levels` and `render_mode`, as for `SevenAndAHalfEnv`.
    """
    with _needs_the_extra():
        from pettingzoo.utils import OrderEnforcingWrapper

        from arena.env.zoo_env import SevenAndAHalfAECEnv

    return OrderEnforcingWrapper(SevenAndAHalfAECEnv(**options))


__all__ = ["SevenAndAHalfEnv", "SevenAndAHalfVectorEnv", "aec"]
