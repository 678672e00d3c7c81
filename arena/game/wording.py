"""The game in words: what the cards and amounts are called at the table, and a variant's rules in plain sentences."""

from typing import NamedTuple

from arena.game.rules.cards import RANKS, SUITS, points_text
from arena.game.rules.options import Rules, make_rules
from arena.text import count

_EXTRA_PLAYS = {
    "chain": "7½ also earns an extra hand, played alone, and 7½ in that earns another.",
    "once": "7½ also earns one extra hand, played alone.",
    "none": "There are no extra plays.",
}
_MATTA = {
    "any": "The {king} is the matta: it counts whatever is best, from ½ to 7 in halves.",
    "whole": "The {king} is the matta: it counts whatever is best, ½ or a whole number from 1 to 7.",
    "none": "There is no matta: the {king} counts ½.",
}
_BANK_PASSES = {
    "each_round": "The bank passes to the next seat every round.",
    "on_reale": "The bank passes to the first player with a reale, unless the bank has one too.",
    "on_exact": "The bank passes to the first player with 7½, unless the bank has 7½ too.",
    "never": "The bank stays with the seat that draws it by lot.",
}


class _Names(NamedTuple):
    ranks: tuple[str, ...]
    of: str
    suits: tuple[str, ...]


_DECKS = {
    "italian": _Names(("asso", *"234567", "fante", "cavallo", "re"), "di", ("denari", "coppe", "spade", "bastoni")),
    "spanish": _Names(("as", *"234567", "sota", "caballo", "rey"), "de", ("oros", "copas", "espadas", "bastos")),
    "french": _Names(("ace", *"234567", "jack", "queen", "king"), "of", ("diamonds", "hearts", "spades", "clubs")),
}


def plain_name(code: str, deck: str) -> str:
    names = _DECKS[deck]
    return f"{names.ranks[RANKS.index(code[0])]} {names.of} {names.suits[SUITS.index(code[1])]}"


def card_name(code: str, rules: Rules) -> str:
    return plain_name(code, rules.deck) + (" (matta)" if code == "Kd" and rules.has_matta else "")


def amount_text(amount: float, signed: bool = False) -> str:
    """Points or chips: `4½`, `-20`, and with `signed`, `+20`."""
    return ("-" if amount < 0 else "+" if signed and amount else "") + points_text(abs(amount))


def rule_sentences(rules: Rules) -> list[str]:
    return [
        f"{rules.seats} seats play {count(rules.rounds, 'round')} with the {rules.deck.capitalize()} deck of 40 cards.",
        "An ace counts 1, a number its face and a figure ½. Draw towards 7½; over it, you are bust.",
        *(_bank(rules) if rules.game == "bank" else _points(rules)),
    ]


def _points(rules: Rules) -> list[str]:
    return [
        f"Exactly 7½ scores {amount_text(rules.exact_points)} points, less scores its own value, and a bust scores 0.",
        _EXTRA_PLAYS[rules.extra_play],
        "A bust stays hidden until the showdown. The highest total of points wins the game.",
    ]


def _bank(rules: Rules) -> list[str]:
    when = "after seeing the first card" if rules.bet_after_first_card else "before the deal"
    tie = "goes to the bank" if rules.ties == "bank" else "returns the bet"
    beats = ", and beats a longer 7½" if rules.reale_wins_ties else ""
    stands_at = rules.bank_stands_at
    draws = "draws as it likes" if stands_at is None else f"must draw below {amount_text(stands_at)}, and then stand"
    return [
        f"Each seat starts with {count(rules.chips, 'chip')}. Players bet {rules.min_bet:,} to {rules.max_bet:,} "
        f"against the bank, {when}.",
        f"The bank plays last and {draws}. A bust player loses at once, a higher hand wins the bet, and a tie {tie}.",
        f"A reale is 7½ in two cards. It pays a player {max(rules.reale_pays, rules.exact_pays)} to 1{beats}.",
        *([f"Any other winning 7½ pays {rules.exact_pays} to 1."] if rules.exact_pays > 1 else []),
        *(["A player who reaches 7½ turns up its face-down card at once."] if rules.show_exact else []),
        _MATTA[rules.matta].format(king=plain_name("Kd", rules.deck)),
        _BANK_PASSES[rules.bank_passes],
    ]


def describe_rules(rules: Rules) -> str:
    """The game, and the options that differ from its defaults."""
    usual = make_rules(rules.game, seats=rules.seats).options()
    changed = {key: value for key, value in rules.options().items() if key != "rounds" and value != usual[key]}
    options = [f"{key}: {str(value).lower()}" for key, value in changed.items()]
    return ", ".join([f"{rules.game} game", count(rules.seats, "seat"), count(rules.rounds, "round"), *options])
