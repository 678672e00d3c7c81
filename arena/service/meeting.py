"""Games to watch from a table that two bots shared, found without reading the whole run."""

from collections.abc import Container
from pathlib import Path

from msgspec import structs

from arena.config.choice import conditions_of
from arena.model import packing
from arena.model.league import Variant
from arena.model.match import MatchRecord
from arena.report.decks import amount_text
from arena.report.page.viewer import ShownGame
from arena.schedule.matches import block_specs
from arena.store.database import Store

_OF_EACH = 3
_MOST_HANDS = 1000


def games_between(
    folder: Path, variant: str, bot: str, rival: str, fault_texts_of: Container[str] | None
) -> list[ShownGame]:
    """`bot`'s first faults, and the games in which it came out furthest behind and ahead of `rival`."""
    with Store(folder) as store:
        chosen = store.variant(variant)
        block, rules = _first_block(store, chosen, {bot, rival}), chosen.rules
        leads, faults = [], []
        for match in block:
            names = [seat.bot for seat in match.seats]
            ours, results = names.index(bot), packing.unpack_results(match.results, rules.seats)
            gaps = (results[:, ours] - results[:, names.index(rival)]).tolist()
            leads += [(rules.amount(gap), match.key, game) for game, gap in enumerate(gaps)]
            faults += [(match.key, f.game, ours) for f in match.seats[ours].first_faults if f.game is not None]
        leads.sort()
        titles = {(key, game): ("A fault", seat) for key, game, seat in faults[:_OF_EACH]}
        extremes = [game for pair in zip(leads[:_OF_EACH], reversed(leads), strict=False) for game in pair]
        for gap, key, game in extremes:
            size = f"{amount_text(abs(gap))} {chosen.currency}"
            title = f"{size} {'ahead' if gap > 0 else 'behind'}" if gap else "Level"
            titles.setdefault((key, game), (title, -1))
        room = max(1, _MOST_HANDS // (rules.seats * rules.rounds))
        return [
            ShownGame(
                title=title,
                rules=rules,
                match=store.match(key),
                game=game,
                fault_texts_of=fault_texts_of,
                fault_of=None if seat < 0 else seat,
            )
            for (key, game), (title, seat) in list(titles.items())[:room]
        ]


def _first_block(store: Store, variant: Variant, pair: set[str]) -> list[MatchRecord]:
    league, plan = store.league, store.plan(variant.name)
    table = [bot for bot in league.bots if bot.name in pair]
    if plan is None or len(table) < 2:
        return []
    if variant.rules.seats == 2:
        table_id = next(block_specs(league.seed, variant, conditions_of(league), table, 0, 1)).table_id
        plan = structs.replace(plan, table_ids=(table_id,) if table_id in plan.table_ids else ())
    return next((block for block in store.blocks(plan) if pair <= {seat.bot for seat in block[0].seats}), [])
