"""A command's options and output, tried in this process. A real one costs half a second to start."""

from click.testing import CliRunner

from arena.cli import arena
from arena.errors import ArenaError


def typed(*args, status=0):
    """What the command prints, or the message with which it fails."""
    done = CliRunner().invoke(arena, [*map(str, args)])
    if isinstance(done.exception, ArenaError):
        assert done.exception.exit_status == status, done.exception
        return str(done.exception)
    assert done.exit_code == status, (done.output, done.exception)
    return done.stderr if status else done.stdout
