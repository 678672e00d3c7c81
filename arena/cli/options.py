"""What several commands share: arguments, options, and ways to print."""

import sys
from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

import click

from arena.text import printable

if TYPE_CHECKING:
    from arena.league.job import Result

Function = TypeVar("Function", bound=Callable[..., Any])

PATH = click.Path(path_type=Path, readable=False)

run_folder = click.argument("folder", metavar="[DIR]", type=PATH, required=False)
jobs = click.option(
    "--jobs",
    "-j",
    type=click.IntRange(1, 1024),
    help="Cores that play matches. Default: all, if memory allows.",
)
cluster = click.option("--cluster", metavar="ADDRESS", help="Play on the Dask cluster with this scheduler.")
debug = click.option("--debug", is_flag=True, help="No clock; the bots' print and breakpoint() use the terminal.")
seed = click.option("--seed", help="Any whole number or text. The same seed gives the same cards.")
ranking = click.option(
    "--ranking", metavar="rating|head_to_head|field", help="Rank this way, whatever the league file said."
)
details = click.option("--details", is_flag=True, help="Also print the crosstables, the styles and every warning.")
config = click.option("--config", type=PATH, metavar="FILE", help="A league file, for its variants and limits.")
rule = click.option("--rule", metavar="KEY=VALUE", multiple=True, help="Change one option, such as matta=none.")


def _ask(question: str) -> bool:
    """Only a plain yes is one."""
    click.echo(f"{question} [y/N] ", nl=False, err=True)
    return sys.stdin.readline().strip().lower() in ("y", "yes")


def _yes_or_ask(context: click.Context, option: click.Parameter, is_given: bool) -> bool | Callable[[str], bool]:
    is_terminal = all(stream and stream.isatty() for stream in (sys.stdin, sys.stderr))
    return _ask if is_terminal and not is_given else is_given


trust_bots = click.option(
    "--trust-bots", is_flag=True, callback=_yes_or_ask, help="Run the bots even without the full sandbox."
)


def output_format(*formats: str) -> Callable[[Function], Function]:
    """The first is the default."""
    choice = click.Choice(formats, case_sensitive=False)
    return click.option("--format", "output", type=choice, default=formats[0], show_default=True)


def variant_choice(function: Function) -> Function:
    """`--config` and `--variant`."""
    variant = click.option(
        "--variant",
        metavar="NAME",
        help="A variant of the config. Without one: sette-e-mezzo or siete-y-medio.",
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
