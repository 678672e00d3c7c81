"""The command's language: `--lang`, the help in it, and click's own words."""

import os
from copy import copy

import click

from arena.errors import UsageError, suggest
from arena.language import catalogue, language_of, languages, speak, tr, tr_later

CLICKS_WORDS = (
    tr_later("Usage:"),
    tr_later("Options"),
    tr_later("Commands"),
    tr_later("[OPTIONS]"),
    tr_later("COMMAND [ARGS]..."),
    tr_later("required"),
    tr_later("default: {default}"),
    tr_later("Show this message and exit."),
    tr_later("Show the version and exit."),
    tr_later("Try '{command} {option}' for help."),
    tr_later("Error: {message}"),
    tr_later("Missing command."),
    tr_later("Missing argument"),
    tr_later("Missing option"),
    tr_later("No such command {name!r}."),
    tr_later("No such option {name!r}."),
    tr_later("No such option: {name}"),
    tr_later("Did you mean {possibility}?"),
    tr_later("(Did you mean one of: {possibilities}?)"),
    tr_later("(Possible options: {possibilities})"),
    tr_later("Got unexpected extra argument ({args})"),
    tr_later("Got unexpected extra arguments ({args})"),
    tr_later("Option {name!r} does not take a value."),
    tr_later("Option {name!r} requires an argument."),
    tr_later("Invalid value for {param_hint}: {message}"),
    tr_later("{value!r} is not one of {choices}."),
)
"""Those that our commands can bring up, as each release of click since 8.2 spells them."""


def choose_language(args: list[str]) -> None:
    """Before the command line is read, so that its help and its errors follow `--lang`, wherever that stands."""
    finder = click.Command(None, params=[click.Option(["--lang"])], add_help_option=False)
    with finder.make_context(None, [*args], ignore_unknown_options=True, resilient_parsing=True) as found:
        given = found.params.get("lang")
    wanted = os.environ.get("ARENA_LANG") if given is None else given
    if code := language_of(wanted or ""):
        speak(code)
    _translate_click()
    if not code and (wanted or given is not None):
        raise UsageError(
            tr(
                "{setting} is the language of arena's messages, and cannot be {name!r}. {hint}",
                setting="ARENA_LANG" if given is None else "--lang",
                name=wanted,
                hint=suggest(str(wanted), languages()),
            )
        )


def translated(command: click.Command) -> click.Command:
    """A copy that takes `--lang`, and has its help in the reader's language."""
    lang = click.Option(
        ["--lang", "spoken"],
        metavar="|".join(languages()),
        expose_value=False,
        help=tr_later("The language of the messages. Default: ARENA_LANG, or else the system's."),
    )
    command = copy(command)
    command.params = [*map(copy, command.params), lang]
    for each in (command, *command.params):
        if isinstance(each, click.Command | click.Option) and each.help:
            each.help = tr(each.help)
    command.options_metavar = tr("[OPTIONS]")
    if isinstance(command, click.Group):
        command.subcommand_metavar = tr("COMMAND [ARGS]...")
    return command


def _translate_click() -> None:
    """click asks the standard gettext, which reads only compiled files, so its modules get our catalogue instead."""
    if words := catalogue():
        for module in (click.core, click.decorators, click.exceptions, click.formatting, click.parser, click.types):
            vars(module).update(_=words.gettext, ngettext=lambda one, many, n: words.gettext(one if n == 1 else many))
