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
from arena.cli.languages import choose_language, translated
from arena.errors import ArenaError, UsageError, refused
from arena.language import CatalogueError, tr, tr_later
from arena.runner.system import program
from arena.text import printable_lines, without_accents

_GROUPS = ("league", "coach", "classroom", "site")
"""The modules that have commands. The help lists them in this order, and each one's as it defines them."""
_PLAIN_FORMS = {"½": ".5", "–": "-", "−": "-", "×": "x", "±": "+-", "«": '"', "»": '"', "¿": "", "¡": ""}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return [name for name, _ in _commands()]

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        return next((translated(command) for name, command in _commands() if name == cmd_name), None)


def _commands() -> Iterator[tuple[str, click.Command]]:
    for group in _GROUPS:
        for member in vars(importlib.import_module(f"arena.cli.{group}")).values():
            if isinstance(member, click.Command) and member.name:
                yield member.name, member


@click.group(
    cls=_Commands,
    context_settings={"help_option_names": ["--help", "-h"]},
    help=tr_later("Tournaments for bots that play seven and a half."),
)
@click.version_option(package_name="sette-arena")
def arena() -> None:
    """`main` runs it in the reader's language."""


def main() -> NoReturn:
    _prepare_process()
    try:
        with interruptible():
            choose_language(sys.argv[1:])
            # Not `arena.main()`, which would turn a closed pipe into a failure.
            with translated(arena).make_context("arena", sys.argv[1:]) as context:
                context.command.invoke(context)
                sys.stdout.flush()
        status = 0
    except click.exceptions.Exit as leaving:
        status = leaving.exit_code
    except click.ClickException as error:
        error.show()
        status = error.exit_code
    except (click.Abort, KeyboardInterrupt):
        status = _fail(tr("Interrupted."), INTERRUPTED)
    except ArenaError as error:
        status = _fail(tr("Error: {message}", message=error), error.exit_status)
    except CatalogueError as error:  # In English, since the reader's language may be the broken one.
        status = _fail(f"Error: {error}", UsageError.exit_status)
    except BrokenPipeError:  # Whatever reads our output, such as `head`, has seen enough.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        status = 0
    except OSError as error:
        status = _fail(tr("Error: {message}", message=refused(error)), 1)
    gc.freeze()  # Otherwise the exit spends a tenth of a second collecting the libraries.
    sys.exit(status)


def _fail(message: str, status: int) -> int:
    click.echo(printable_lines(message), err=True)
    return status


def _prepare_process() -> None:
    program.use_utf8()
    codecs.register(_only_ascii)
    codecs.register_error("plain", _plain_form)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            is_ascii = codecs.lookup(stream.encoding).name == "ascii"
            stream.reconfigure(encoding="only_ascii" if is_ascii else None, errors="plain")
    program.keep_exit_statuses()
    # numpy's linear algebra would start a thread for each core, in every worker.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    logging.disable()  # Dask and its libraries log tracebacks when a connection closes. What matters is an error.
    gc.set_threshold(20_000)  # Imports make many objects and no garbage.


def _only_ascii(name: str) -> codecs.CodecInfo | None:
    """ASCII by another name. Under its own, click takes it for a mistake, and writes UTF-8."""
    if name != "only_ascii":
        return None
    same = codecs.lookup("ascii")
    return codecs.CodecInfo(
        same.encode,
        same.decode,
        incrementalencoder=same.incrementalencoder,
        incrementaldecoder=same.incrementaldecoder,
        name=name,
    )


def _plain_form(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    return "".join(map(_plain_character, error.object[error.start : error.end])), error.end


def _plain_character(character: str) -> str:
    """A letter loses its accent."""
    if character in _PLAIN_FORMS:
        return _PLAIN_FORMS[character]
    bare = without_accents(character)
    return bare if bare.isascii() else "?"
