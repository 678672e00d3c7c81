"""The forty cards, and what each deck calls them. Inside the engine a card is its index in `DECK`."""

from dataclasses import dataclass

RANKS = "1234567JNK"
SUITS = "dcsb"
CODES = tuple(rank + suit for rank in RANKS for suit in SUITS)
DECK = range(len(CODES))
INDEX = {code: card for card, code in enumerate(CODES)}
KING_OF_COINS = INDEX["Kd"]
FACE_DOWN = len(CODES)
"""Stands in for a card that may not be seen."""
HALVES = tuple(2 * int(code[0]) if code[0].isdigit() else 1 for code in CODES)
"""What each card counts, in half points. The matta counts at least this."""
_NAMES = {
    "italian": (("asso", *"234567", "fante", "cavallo", "re"), "di", ("denari", "coppe", "spade", "bastoni")),
    "spanish": (("as", *"234567", "sota", "caballo", "rey"), "de", ("oros", "copas", "espadas", "bastos")),
    "french": (("ace", *"234567", "jack", "queen", "king"), "of", ("diamonds", "hearts", "spades", "clubs")),
}
DECKS = tuple(_NAMES)


@dataclass(frozen=True, slots=True, repr=False)
class Card:
    """A card as a bot sees it. `str(card)` is its code, such as `Kd`."""

    rank: str
    """`1` to `7`, or a figure: `J`, `N` or `K`."""
    suit: str
    """`d` for coins, `c` for cups, `s` for swords or `b` for batons."""
    value: float
    """What it counts. ½ for the matta."""
    is_matta: bool
    """Whether it is wild under these rules."""

    def __str__(self) -> str:
        return self.rank + self.suit

    __repr__ = __str__


def _faces(wild: bool) -> tuple[Card, ...]:
    return tuple(Card(CODES[c][0], CODES[c][1], HALVES[c] / 2, wild and c == KING_OF_COINS) for c in DECK)


FACES = {False: _faces(wild=False), True: _faces(wild=True)}
"""Every `Card` in the order of `DECK`, by whether the king of coins is wild."""


def parse_card(card: Card | str) -> int:
    text = str(card).strip()
    code = text[:1].upper() + text[1:].lower()
    if code not in INDEX:
        raise ValueError(f"{text!r} is not a card. Write a rank from {RANKS}, then a suit from {SUITS}: 'Kd'.")
    return INDEX[code]


def plain_name(code: str, deck: str) -> str:
    """`Kd` as `re di denari`."""
    ranks, of, suits = _NAMES[deck]
    return f"{ranks[RANKS.index(code[0])]} {of} {suits[SUITS.index(code[1])]}"


def points_text(points: float) -> str:
    """`4.5` as `4½`."""
    whole = int(points)
    return str(whole) if whole == points else f"{whole or ''}½"
