"""How long a review takes once its rules are solved, over the time of a first solve, through the real commands."""

import tempfile
from pathlib import Path

import yaml

from benchmarks.measure import cost
from tests.support import HOUSE, ROOT, Club


def main():
    variants = yaml.safe_load((ROOT / "configs" / "league.yaml").read_text(encoding="utf-8"))["variants"]
    variants = {name: variant | {"deals": 1, "max_tables": 4} for name, variant in variants.items()}
    with tempfile.TemporaryDirectory() as folder:
        club = Club(Path(folder))
        run = club.league([HOUSE / f"{bot}.py" for bot in ("bold", "counter", "threshold", "timid")], variants)
        cached = {"XDG_CACHE_HOME": str(club.folder / "cache")}
        solve = cost(club, "solve", env=cached).seconds
        print(f"{'first solve':<24}{solve:6.1f} s")
        for name in variants:
            review = "review", run.stored.games(variant=name, limit=1)[0]["game_id"], "--run", run.folder
            cost(club, *review, env=cached)
            seconds = cost(club, *review, env=cached).seconds
            print(
                f"{name:<24}{seconds:6.1f} s: {seconds / solve:.2f} of a first solve; the target is below 1", flush=True
            )


if __name__ == "__main__":
    main()
