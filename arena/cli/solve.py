from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from arena.cli import options
from arena.errors import UsageError

if TYPE_CHECKING:
    from arena.model.league import League, Variant

rule_changes = click.option(
    "--rule", "changes", metavar="KEY=VALUE", multiple=True, help="Change one option, such as matta=none."
)


@click.command("solve")
@options.variant_choice
@rule_changes
@options.output_format("table", "json")
@click.option("--tables", type=options.PATH, metavar="DIR", help="Only write the nash bot's tables there.")
def command(
    config: Path | None, variant: str | None, changes: tuple[str, ...], output: str, tables: Path | None
) -> None:
    """Show best play for a variant, and the bank's edge."""
    from msgspec import to_builtins

    from arena.coach.solve import best_play
    from arena.config.choice import choose
    from arena.report.solve_text import render
    from arena.report.wording import describe_variant

    league = choose(config, variant)
    if tables is not None:
        _write_tables([_changed(each, changes) for each in league.variants], tables)
        return
    chosen = first_variant(league, changes)
    play = best_play(chosen)
    if output == "json":
        options.echo_json(to_builtins(play))
    else:
        click.echo(render(play, f"{chosen.name}: {describe_variant(chosen)}"))


def first_variant(league: "League", changes: tuple[str, ...]) -> "Variant":
    first, *others = league.variants
    changed = _changed(first, changes)
    if others:
        options.notice(f"This is {first.name}. --variant chooses another: {', '.join(v.name for v in others)}")
    return changed


def _changed(variant: "Variant", changes: tuple[str, ...]) -> "Variant":
    from msgspec import structs

    from arena.rules.options import OptionError, make_rules

    rules, wanted = variant.rules, dict(map(_read_change, changes))
    if wanted.pop("game", rules.game) != rules.game:
        raise UsageError(f"--rule cannot change the game of {variant.name}. Choose another with --variant.")
    kept = rules.options()
    if rules.rounds == make_rules(rules.game, seats=rules.seats).rounds:
        del kept["rounds"]  # The default follows the number of seats.
    try:
        return structs.replace(variant, rules=make_rules(**kept | wanted))
    except OptionError as error:
        raise UsageError(f"--rule, in {variant.name}: {error}") from None


def _read_change(change: str) -> tuple[str, Any]:
    from arena.config.values import parse_number

    key, equals, written = (part.strip().lower() for part in change.partition("="))
    if not equals:
        raise UsageError(f"--rule takes KEY=VALUE, such as matta=none, and not {change!r}.")
    if (number := parse_number(written)) is not None:
        return key, float(number) if key in ("bank_stands_at", "exact_points") else number
    if (key, written) == ("bank_stands_at", "none"):
        return key, None
    return key, {"true": True, "false": False}.get(written, written)


def _write_tables(variants: list["Variant"], folder: Path) -> None:
    from arena.solver.tables import table_name, table_text
    from arena.text import printable

    folder.mkdir(parents=True, exist_ok=True)
    for name, rules in {table_name(variant.rules): variant.rules for variant in variants}.items():
        (folder / name).write_bytes(table_text(rules).encode())
        click.echo(printable(str(folder / name)))
