"""Looks its moves up in a table of perfect play. If `tables/` lacks the one for the rules in force, arena adds it.

At a bank table of two, no rival can exploit it in a round. It exploits no one either.
No equilibrium is known for more seats: there it plays as if it were alone with the bank, or with each player.
Where a table gives a chance of hitting, it tosses for it: a hand played one way only can be read.
"""

import json
from functools import cache
from pathlib import Path
from tempfile import TemporaryDirectory

import arena

TABLES = Path(__file__).parent / "tables"
LETTERS = dict(zip("1234567JNK", "1234567FFF", strict=True))


def play(view):
    return "hit" if toss(hit_chance(view), view) else "stand"


def bet(view):
    """Under the usual rules a player loses on average, so the table has no bets and it bets the least."""
    chances = table_for(view.rules).get("bet")
    is_high = chances and toss(chances.get(spell(view.cards), chances.get("", 0)), view)
    return view.max_bet if is_high else view.min_bet


def toss(chance, view):
    return chance == 1 or (chance > 0 and view.rng.random() < chance)


def hit_chance(view):
    table = table_for(view.rules)
    if view.game == "points":
        return look_up(table["points"]["extra" if view.is_extra_play else "round"], view.cards, view.total)
    if not view.is_bank:
        is_high = "player_high" in table and view.seats[view.seat].bet > view.min_bet
        return look_up(table["player_high" if is_high else "player"][spell(view.cards[:1])], view.cards, view.total)

    players = [seat for seat in view.seats if seat.status == "stood"]
    # A hand that is all face up is a 7½, and against that there is nothing to lose by drawing.
    chances = [against(seat, view, table) if seat.hidden else 1 for seat in players]
    if len(players) == 1:
        return chances[0]
    # The tables are for one player. Against several, each chip at stake gets a vote.
    votes = sum(seat.bet * (chance - 0.5) for seat, chance in zip(players, chances, strict=True))
    return votes > 0


def against(player, view, table):
    """Where a bet tells of a card, one between the least and the most gets a blend of their rows, and gains nothing."""
    shown, cards, rules = spell(player.cards), view.cards, view.rules
    if "bank_high" not in table:
        return look_up(table["bank"][shown], cards, view.total)
    least, most = rules.min_bet, min(rules.max_bet, rules.chips)
    low, high = table["bank"][shown], table["bank_high"][shown]
    as_low, as_high = least * max(0, most - player.bet), most * (player.bet - least)
    for held in (cards[:size] for size in range(1, len(cards))):  # A row counts as far as it would have drawn these.
        as_low *= look_up(low, held, arena.total(held, rules)) or 1e-9
        as_high *= look_up(high, held, arena.total(held, rules)) or 1e-9
    return (as_low * look_up(low, cards, view.total) + as_high * look_up(high, cards, view.total)) / (as_low + as_high)


def look_up(row, cards, total):
    stand_at, exceptions = row
    return exceptions.get(spell(cards), total < stand_at)


def spell(cards):
    return "".join(sorted(["M" if card.is_matta else LETTERS[card.rank] for card in cards]))


@cache
def table_for(rules):
    name = f"points-{rules.exact_points:g}-{rules.extra_play}"
    if rules.game == "bank":
        name = f"bank-{rules.matta}-{rules.ties}-{rules.reale_pays}" + ("w" if rules.reale_wins_ties else "")
        name += "-free" if rules.bank_stands_at is None else f"-{rules.bank_stands_at:g}"
        name += f"-exact-{rules.exact_pays}" if rules.exact_pays > 1 else ""
        name += "-shown" if rules.show_exact else ""
        name += f"-bets-{rules.min_bet}-{min(rules.max_bet, rules.chips)}" if rules.bet_after_first_card else ""
    if (path := TABLES / f"{name}.json").exists():
        return json.loads(path.read_bytes())
    with TemporaryDirectory() as folder:  # Only where your own program imports this file, with no clock running.
        arena.solve(variant=rules.options(), tables=folder)
        return json.loads(Path(folder, path.name).read_bytes())
