"""What the cards and amounts are called at the table."""

from typing import NamedTuple

from arena.rules.cards import RANKS, SUITS, points_text
from arena.rules.options import Rules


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
