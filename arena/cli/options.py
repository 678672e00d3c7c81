"""What several commands share: arguments, options, and ways to print."""

import io
import sys
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from arena.language import tr, tr_later, trc
from arena.text import one_spelling, printable
from arena.values import read_number

if TYPE_CHECKING:
    from arena.league.job import Result

Function = TypeVar("Function", bound=Callable[..., Any])


class Whole(click.ParamType):  # type: ignore[type-arg]
    """Unlike click's ranges, it says in plain words what it takes. Without `high`, it takes any from `low` up."""

    name = "n"

    def __init__(self, low: int, high: int | None = None) -> None:
        self._low, self._high = low, high

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> int:
        with suppress(ValueError):
            if self._low <= (number := int(value)) and (self._high is None or number <= self._high):
                return number
        if self._high is None:
            raise click.BadParameter(
                tr("{value!r} is not a whole number of {low:,} or more.", value=value, low=self._low)
            )
        raise click.BadParameter(
            tr("{value!r} is not a whole number from {low:,} to {high:,}.", value=value, low=self._low, high=self._high)
        )


class Amount(click.ParamType):  # type: ignore[type-arg]
    """A number that is not negative. It may have a decimal comma, where that cannot stand for thousands."""

    name = "x"

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> float:
        with suppress(ValueError):
            if (number := float(read_number("", value) if "," in str(value) else value)) >= 0:
                return number
        raise click.BadParameter(tr("{value!r} is not a number of 0 or more, such as 0.5.", value=value))


PATH = click.Path(path_type=Path, readable=False)

run_folder = click.argument("folder", metavar="[DIR]", type=PATH, required=False)
jobs = click.option(
    "--jobs", "-j", type=Whole(1, 1024), help=tr_later("How many processor cores play. Default: all, if memory allows.")
)
cluster = click.option("--cluster", metavar="ADDRESS", help=tr_later("Play on the Dask cluster with this scheduler."))
debug = click.option(
    "--debug", is_flag=True, help=tr_later("Play with no time limit, and let the bots use print and breakpoint().")
)
seed = click.option("--seed", help=tr_later("Any whole number or text. The same seed gives the same cards."))
ranking = click.option(
    "--ranking", metavar="rating|head_to_head|field", help=tr_later("Rank this way, whatever the league file says.")
)
details = click.option(
    "--details", is_flag=True, help=tr_later("Also print the head-to-head tables, each bot's style and every warning.")
)
config = click.option(
    "--config", type=PATH, metavar="FILE", help=tr_later("A league file, for its variants and limits.")
)
rule = click.option("--rule", metavar="KEY=VALUE", multiple=True, help=tr_later("Change one rule, such as matta=none."))


def _ask(question: str) -> bool:
    """Only a plain yes is one, in English or in the reader's language."""
    click.echo(tr("{question} [y/N] ", question=question), nl=False, err=True)
    if isinstance(sys.stdin, io.TextIOWrapper):
        sys.stdin.reconfigure(errors="replace")
    in_their_language = trc("every answer that means yes, in lower case", "y, yes").split(", ")
    return one_spelling(sys.stdin.readline().strip().lower()) in ("y", "yes", *in_their_language)


def _yes_or_ask(context: click.Context, option: click.Parameter, is_given: bool) -> bool | Callable[[str], bool]:
    is_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))
    return _ask if is_terminal and not is_given else is_given


trust_bots = click.option(
    "--trust-bots", is_flag=True, callback=_yes_or_ask, help=tr_later("Run the bots even without the full sandbox.")
)


def output_format(*formats: str) -> Callable[[Function], Function]:
    """The first is the default."""
    choice = click.Choice(formats, case_sensitive=False)
    return click.option(
        "--format",
        "output",
        type=choice,
        default=formats[0],
        show_default=True,
        help=tr_later("How to print the result."),
    )


def variant_choice(function: Function) -> Function:
    """`--config` and `--variant`."""
    variant = click.option(
        "--variant",
        metavar="NAME",
        help=tr_later("A variant of the league file. Without --config: sette-e-mezzo or siete-y-medio."),
    )
    return config(variant(function))


def head_start(jobs: int | None) -> None:
    """Call it first in a command that plays many matches on this machine."""
    from arena.league.workers import forking

    click.get_current_context().with_resource(forking.head_start(jobs))


def echo_result(result: "Result", output: str) -> None:
    """In the format `json` or `table`."""
    if output == "json":
        echo_json(result.to_dict())
    else:
        click.echo(str(result))


def echo_json(data: object) -> None:
    import json

    click.echo(json.dumps(data, indent=2, allow_nan=False))


def notice(text: str) -> None:
    click.echo(printable(text), err=True)
