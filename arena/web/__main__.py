"""The site's worker, as `arena serve` starts it: with `--jobs` and `--cluster`, either of which may be empty."""

import sys

from arena.errors import ArenaError
from arena.web.database import start_django

if __name__ == "__main__":
    start_django()
    from arena.web.jobs.worker import run_worker

    try:
        run_worker(int(sys.argv[1]) if sys.argv[1] else None, sys.argv[2] or None)
    except ArenaError as error:
        sys.exit(f"The worker cannot start: {error}")
