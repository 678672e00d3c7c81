"""The `arena` command. A module here has a group of subcommands, and each imports what it needs only when it runs."""

import codecs
import gc
import importlib
import io
import logging
import os
import sys
from collections.abc import Iterator
from typing import NoReturn

import click

from arena.cli.interrupts import INTERRUPTED, interruptible
from arena.errors import ArenaError, suggest
from arena.language import language_of, languages, speak
from arena.runner.system import program
from arena.text import printable_lines

_GROUPS = ("league", "coach", "classroom", "site")
"""The modules that have commands. The help lists them in this order, and each one's as it defines them."""
_PLAIN_FORMS = {"½": ".5", "–": "-", "−": "-", "×": "x", "±": "+-"}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for name, _ in _commands()]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return next((command for name, command in _commands() if name == cmd_name), None)


def _commands() -> Iterator[tuple[str, click.Command]]:
    for group in _GROUPS:
        for member in vars(importlib.import_module(f"arena.cli.{group}")).values():
            if isinstance(member, click.Command) and member.name:
                yield member.name, member


def _speak(context: click.Context, option: click.Parameter, name: str | None) -> None:
    if name:
        if (code := language_of(name)) is None:
            raise click.BadParameter(suggest(name, languages()))
        speak(code)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="sette-arena")
@click.option("--lang", envvar="ARENA_LANG", metavar="en|es|it", expose_value=False, is_eager=True, callback=_speak)
def arena() -> None:
    """Tournaments for bots that play seven and a half."""


def main() -> NoReturn:
    _prepare_process()
    try:
        # Not `arena.main()`, which would turn a closed pipe into a failure.
        with interruptible(), arena.make_context("arena", sys.argv[1:]) as context:
            arena.invoke(context)
            sys.stdout.flush()
        status = 0
    except click.exceptions.Exit as leaving:
        status = leaving.exit_code
    except click.ClickException as error:
        error.show()
        status = error.exit_code
    except (click.Abort, KeyboardInterrupt):
        status = _fail("Interrupted.", INTERRUPTED)
    except ArenaError as error:
        status = _fail(f"Error: {error}", error.exit_status)
    except BrokenPipeError:  # Whatever reads our output, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except OSError as error:
        status = _fail(f"Error: {error.strerror or error}{f': {error.filename}' if error.filename else ''}.", 1)
    gc.freeze()  # Otherwise the exit spends a tenth of a second collecting the libraries.
    sys.exit(status)


def _fail(message: str, status: int) -> int:
    click.echo(printable_lines(message), err=True)
    return status


def _prepare_process() -> None:
    program.use_utf8()
    codecs.register_error("plain", _plain_form)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(errors="plain")
    program.keep_exit_statuses()
    # numpy's linear algebra would start a thread for each core, in every worker.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    logging.disable()  # Dask and its libraries log tracebacks when a connection closes. What matters is an error.
    gc.set_threshold(20_000)  # Imports make many objects and no garbage.


def _plain_form(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(_PLAIN_FORMS.get(c, "?") for c in error.object[error.start : error.end]), error.end
