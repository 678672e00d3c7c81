"""One kind of mistake: when a bot makes it, what is better, and what that gains. As JSON, these fields are public."""

from collections.abc import Iterator
from typing import Literal

from msgspec import Struct

from arena.game.review import Move
from arena.game.rules.cards import points_text
from arena.game.solver.decisions import RoleName
from arena.language import tr, tr_later

_ALWAYS = 0.995


class Circumstance(Struct, kw_only=True):
    """When a mistake is made. A pair is the least and the most, and what is None may be anything."""

    totals: tuple[float, float] | None = None
    """Of its own hand, if that has no matta. At a bet, of the card that it has seen."""
    has_matta: bool = False
    face_down: float | Literal["matta"] | None = None
    """A player's own first card."""
    rival_shows: tuple[float, float] | Literal["matta", "exact", "to_play"] | None = None
    """The highest sum of face-up cards among the rivals that have stood. In a pair, the matta counts 7½.

    `exact` is a 7½ that is turned up, and `to_play` says that no rival has played yet.
    """
    bet_level: Literal["low", "high"] | None = None
    """Which half of the range the player's bet is in."""
    lead: tuple[float | None, float | None] | None = None
    """Its score less that of its best rival. None is no limit."""
    rounds: tuple[int, int] | None = None


class Mistake(Struct, kw_only=True):
    role: RoleName
    when: Circumstance
    move: Move
    """Of a bet, the average."""
    better_move: Move
    """A bet is for wherever the bot bets on the same side of it as `move`, and as far as its chips go."""
    share: float
    """How often it makes that move there."""
    cost: float
    """What it would gain in a game by mending this and nothing else, in the variant's unit."""
    error: float = 0.0
    """Half the 95% interval of that."""
    cost_per_game: float
    """Its part of all that the bot loses against best play. Where games were played, the same as `cost`."""
    cost_per_100_rounds: float | None
    """That again, in the unit of `loss`. None under `rank_by: wins`."""
    cards: list[str]
    """A costly hand of this kind."""
    rival_cards: list[str] = []
    rival_hidden: int = 0
    """How many of the rival's cards are face down."""
    situation: str = ""
    """This and the next two are `when`, `move` and `better_move` in English, whatever the reader's language."""
    did: str = ""
    better: str = ""

    def __post_init__(self) -> None:
        if isinstance(self.move, int):
            self.situation = ", ".join(["about to bet", *_seen_at_a_bet(self.when), *_the_game(self.when)])
            self.did, self.better = f"bets {self.move:,}", f"bet {self.better_move:,}"
        else:
            self.situation = ", ".join([*_the_cards(self.when, self.role), *_the_game(self.when)])
            often = "" if self.share > _ALWAYS else f" {self.share:.0%} of the time"
            self.did, self.better = f"{self.move}s{often}", str(self.better_move)


# The sentences, in the reader's language

_HANDS = {
    "player": (
        tr_later("As a player, the bot has {least}."),
        tr_later("As a player, the bot has between {least} and {most}."),
        tr_later("As a player, the bot has 7 with the matta."),
    ),
    "bank": (
        tr_later("As the bank, the bot has {least}."),
        tr_later("As the bank, the bot has between {least} and {most}."),
        tr_later("As the bank, the bot has 7 with the matta."),
    ),
    "round": (
        tr_later("In a round, the bot has {least}."),
        tr_later("In a round, the bot has between {least} and {most}."),
        tr_later("In a round, the bot has 7 with the matta."),
    ),
    "extra_play": (
        tr_later("In an extra play, the bot has {least}."),
        tr_later("In an extra play, the bot has between {least} and {most}."),
        tr_later("In an extra play, the bot has 7 with the matta."),
    ),
}


def situation_text(mistake: Mistake) -> str:
    """A sentence for each thing that is true where the mistake is made."""
    when = mistake.when
    sentences = [*(_about_to_bet(when) if isinstance(mistake.move, int) else _in_hand(when, mistake.role))]
    if when.lead:
        sentences.append(_lead_sentence(*when.lead))
    if when.rival_shows is not None:
        sentences.append(_rival_sentence(when.rival_shows))
    if when.bet_level:
        sentences.append(tr("The bet is high.") if when.bet_level == "high" else tr("The bet is low."))
    if when.rounds:
        first, last = when.rounds
        if first == last:
            sentences.append(tr("The game is in round {round:,}.", round=first))
        else:
            sentences.append(tr("The game is in rounds {first:,} to {last:,}.", first=first, last=last))
    return " ".join(sentences)


def did_text(mistake: Mistake) -> str:
    if isinstance(mistake.move, int):
        return tr("The bot bets {chips:,}.", chips=mistake.move)
    if mistake.share > _ALWAYS:
        return tr("The bot hits.") if mistake.move == "hit" else tr("The bot stands.")
    if mistake.move == "hit":
        return tr("The bot hits {share:.0%} of the time.", share=mistake.share)
    return tr("The bot stands {share:.0%} of the time.", share=mistake.share)


def better_text(mistake: Mistake) -> str:
    if isinstance(mistake.better_move, int):
        return tr("Better: bet {chips:,}.", chips=mistake.better_move)
    return tr("Better: hit.") if mistake.better_move == "hit" else tr("Better: stand.")


def _about_to_bet(when: Circumstance) -> Iterator[str]:
    yield tr("As a player, the bot is about to bet.")
    if when.has_matta:
        yield tr("Its face-down card is the matta.")
    elif when.totals:
        yield _face_down(*when.totals)


def _in_hand(when: Circumstance, role: RoleName) -> Iterator[str]:
    of_total, of_range, of_matta = _HANDS[role]
    least, most = map(points_text, when.totals or (0.5, 7))
    yield tr(of_matta if when.has_matta else of_total if least == most else of_range, least=least, most=most)
    if isinstance(when.face_down, float):
        yield _face_down(when.face_down, when.face_down)


def _face_down(least: float, most: float) -> str:
    if least != most:
        return tr(
            "Its face-down card counts between {least} and {most}.", least=points_text(least), most=points_text(most)
        )
    if least == 0.5:
        return tr("Its face-down card is a figure.")
    if least == 1:
        return tr("Its face-down card is an ace.")
    return tr("Its face-down card is a {value:g}.", value=least)


def _rival_sentence(shows: tuple[float, float] | str) -> str:
    if isinstance(shows, str):
        return {
            "matta": tr("The rival has the matta face up."),
            "exact": tr("The rival has shown exactly 7½."),
            "to_play": tr("No rival has stood yet."),
        }[shows]
    least, most = map(points_text, shows)
    if least != most:
        return tr("The rival's face-up cards add up to between {least} and {most}.", least=least, most=most)
    if shows[0]:
        return tr("The rival's face-up cards add up to {total}.", total=least)
    return tr("The rival has no card face up.")


def _lead_sentence(least: float | None, most: float | None) -> str:
    if least == most:
        if not least:
            return tr("It is level.")
        gap = _amount(least)
        return tr("It is ahead by {gap}.", gap=gap) if least > 0 else tr("It is behind by {gap}.", gap=gap)
    if least == 0 or most == 0:
        return tr("It is level or ahead.") if least == 0 else tr("It is level or behind.")
    if least is not None and most is not None:
        near, far = map(_amount, sorted((least, most), key=abs))
        if least > 0:
            return tr("It is ahead by {near} to {far}.", near=near, far=far)
        return tr("It is behind by {near} to {far}.", near=near, far=far)
    if least is not None:
        return tr("It is ahead.") if least <= 1 else tr("It is ahead by {gap} or more.", gap=_amount(least))
    assert most is not None
    return tr("It is behind.") if most >= -1 else tr("It is behind by {gap} or more.", gap=_amount(most))


# The English fields of the JSON


def _the_cards(when: Circumstance, role: RoleName) -> Iterator[str]:
    yield "on 7 with the matta" if when.has_matta else f"on {_span(when.totals)}" if when.totals else "on any total"
    if isinstance(when.face_down, float):
        yield f"with {_card(when.face_down)} face down"
    if when.rival_shows == "to_play":
        yield "playing first"
    elif when.rival_shows is not None:
        shown = when.rival_shows
        cards = {"matta": "the matta", "exact": "7½", (0, 0): "no card"}.get(shown) or _span(shown)  # type: ignore[arg-type]
        yield f"against a player who shows {cards}" if role == "bank" else f"after a rival who shows {cards}"
    if when.bet_level:
        yield f"at a {when.bet_level} bet"


def _seen_at_a_bet(when: Circumstance) -> Iterator[str]:
    if when.has_matta:
        yield "with the matta face down"
    elif when.totals:
        least, most = when.totals
        yield f"with {_card(least) if least == most else _span(when.totals)} face down"


def _the_game(when: Circumstance) -> Iterator[str]:
    if when.lead:
        yield _lead(*when.lead)
    if when.rounds:
        first, last = when.rounds
        yield f"in round {first:,}" if first == last else f"in rounds {first:,} to {last:,}"


def _lead(least: float | None, most: float | None) -> str:
    if least == 0 or most == 0:
        return "when level" if least == most else "when level or ahead" if least == 0 else "when level or behind"
    side, near, far = ("behind", most, least) if most is not None and most < 0 else ("ahead", least, most)
    assert near is not None
    if far is not None:
        return f"when {side} by {_amount(near)} to {_amount(far)}"
    return f"when {side}" if abs(near) <= 1 else f"when {side} by {_amount(near)} or more"


def _amount(lead: float) -> str:
    return points_text(abs(lead))


def _span(totals: tuple[float, float]) -> str:
    return " to ".join(dict.fromkeys(map(points_text, totals)))


def _card(value: float) -> str:
    return {0.5: "a figure", 1: "an ace"}.get(value, f"a {value:g}")
