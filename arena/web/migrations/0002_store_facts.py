"""A finished run kept its public JSON in `results`, and rendered sentences and cells in `board`.

Now `board` has the facts, from which both are made. All but three were in the public JSON: the variants that wait for
the closing run, a sample's `max_tables`, and which of a final's undecided pairs more deals could not have decided.
The last two are read back from the sentences.
"""

import json
import re
from typing import Any

from django.db import migrations


def store_facts(apps: Any, _: object) -> None:
    runs = apps.get_model("web", "SiteRun").objects
    for pk in list(runs.exclude(results="").values_list("pk", flat=True)):
        results, board = map(json.loads, runs.values_list("results", "board").get(pk=pk))
        runs.filter(pk=pk).update(board=json.dumps(facts_of(results, board), ensure_ascii=False))


def facts_of(results: dict[str, Any], board: dict[str, Any]) -> dict[str, Any]:
    league = {
        "name": results["name"],
        "gauntlet": results["gauntlet"],
        "variants": [_variant(results, shown["name"], shown["notes"]) for shown in board["variants"]],
        "overall": results["overall"],
        "code_hashes": results["code_hashes"],
        "by_the_clock": results["clock_faults"],
    }
    return {"league": league, "later": board["later"]}


def _variant(results: dict[str, Any], name: str, notes: list[str]) -> dict[str, Any]:
    old = results["variants"][name]
    out = [each for each in results["disqualified"] if each["variant"] == name]
    sampled = re.search(r"\(max_tables: (\d+)\)", " ".join(notes))
    variant = {key: old[key] for key in ("rules", "deals", "rank_by", "ranking")}
    unchanged = ("ranking", "tables", "possible_tables", "standings", "pairs_by_means", "more_games", "fault_kinds")
    return {key: old[key] for key in unchanged} | {
        "variant": variant | {"name": name, "max_tables": int(sampled[1]) if sampled else None},
        "gauntlet": results["gauntlet"],
        "complete": results["complete"],
        "bots_left": len(results["code_hashes"]) - len(out),
        "disqualified": out,
        "leads": old["crosstable"],
        "final": old["final"] and old["final"] | {"hopeless": _hopeless(old["final"]["undecided"], notes)},
        "warnings": [
            {"kind": each["kind"], "bot": each["bots"][0], "others": each["bots"][1:], "message": each["message"]}
            for each in old["warnings"]
        ],
        "is_adjusted": old["luck_adjusted"],
        "styles": old["style"],
    }


def _hopeless(undecided: list[list[str]], notes: list[str]) -> list[list[str]]:
    """A sentence names four pairs at most. Where both have more, the pairs that neither names count as not hopeless."""

    def note(start: str) -> str:
        return next((note for note in notes if note.startswith(start)), "")

    def is_named(pair: list[str], sentence: str) -> bool:
        return bool(re.search(rf" {re.escape(' with '.join(pair))}(,|\.| and )", sentence))

    hopeless, spent = note("More deals cannot decide"), note("Still undecided")
    if spent.endswith(" more."):
        return [pair for pair in undecided if is_named(pair, hopeless)]
    return [pair for pair in undecided if not is_named(pair, spent)]


class Migration(migrations.Migration):
    dependencies = (("web", "0001_initial"),)
    operations = (migrations.RunPython(store_facts), migrations.RemoveField("SiteRun", "results"))
