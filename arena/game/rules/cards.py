"""The forty cards, and what each deck calls them. Inside the engine a card is its index in `DECK`."""

from dataclasses import dataclass
from functools import cache

from arena.language import current_language, tr, trc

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
DECKS = ("italian", "spanish", "french")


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
        raise ValueError(
            tr(
                "{text!r} is not a card. Write a rank from {ranks}, then a suit from {suits}: 'Kd'.",
                text=text,
                ranks=RANKS,
                suits=SUITS,
            )
        )
    return INDEX[code]


def plain_name(code: str, deck: str) -> str:
    """`Kd` as `re di denari`.

    English keeps the Italian and the Spanish deck's own names. The two have the same suits and figures, so a
    language that has names for them gives the same to both.
    """
    return _names(deck, current_language())[INDEX[code]]


@cache
def _names(deck: str, language: str) -> tuple[str, ...]:
    """In the order of `DECK`, and in the current language."""
    if deck == "italian":
        ace, *figures = trc("card", "asso"), trc("card", "fante"), trc("card", "cavallo"), trc("card", "re")
        suits = trc("suit", "denari"), trc("suit", "coppe"), trc("suit", "spade"), trc("suit", "bastoni")
        name = trc("card", "{rank} di {suit}", rank="{0}", suit="{1}")
    elif deck == "spanish":
        ace, *figures = trc("card", "as"), trc("card", "sota"), trc("card", "caballo"), trc("card", "rey")
        suits = trc("suit", "oros"), trc("suit", "copas"), trc("suit", "espadas"), trc("suit", "bastos")
        name = trc("card", "{rank} de {suit}", rank="{0}", suit="{1}")
    else:
        ace, *figures = trc("card", "ace"), trc("card", "jack"), trc("card", "queen"), trc("card", "king")
        suits = trc("suit", "diamonds"), trc("suit", "hearts"), trc("suit", "spades"), trc("suit", "clubs")
        name = trc("card", "{rank} of {suit}", rank="{0}", suit="{1}")
    return tuple(name.format(rank, suit) for rank in (ace, *"234567", *figures) for suit in suits)


def points_text(points: float) -> str:
    """`4.5` as `4½`."""
    whole = int(points)
    return str(whole) if whole == points else f"{whole or ''}½"
