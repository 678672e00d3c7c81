"""The game in words: what the cards and amounts are called at the table, and a variant's rules in plain sentences."""

from arena.game.rules.cards import plain_name, points_text
from arena.game.rules.options import DECLARED, Rules, later_options, make_rules
from arena.language import tr, tr_later, trc, trn

_A_GAME = {"points": tr_later("points a game"), "chips": tr_later("chips a game"), "wins": tr_later("wins a game")}
_DECKS = {
    "italian": tr_later("the Italian deck"),
    "spanish": tr_later("the Spanish deck"),
    "french": tr_later("the French deck"),
}


def card_name(code: str, rules: Rules) -> str:
    name = plain_name(code, rules.deck)
    return tr("{card} (matta)", card=name) if code == "Kd" and rules.has_matta else name


def amount_text(amount: float, signed: bool = False) -> str:
    """Points or chips: `4½`, `-20`, and with `signed`, `+20`. It is the same in every language."""
    return ("-" if amount < 0 else "+" if signed and amount else "") + points_text(abs(amount))


def amount_in(amount: float, currency: str, signed: bool = False) -> str:
    """`4½ points`, `+1 chip`."""
    text, n = amount_text(amount, signed), 2 if amount % 1 else abs(int(amount))
    if currency == "points":
        return trn("{amount} point", "{amount} points", n, amount=text)
    return trn("{amount} chip", "{amount} chips", n, amount=text)


def unit_name(unit: str) -> str:
    """For the reader: a game's `currency` or `result_name`, or a variant's `unit`."""
    return {
        "points": trc("unit", "points"),
        "chips": trc("unit", "chips"),
        "net chips": trc("unit", "net chips"),
        "wins": trc("unit", "wins"),
    }[unit]


def unit_a_game(unit: str) -> str:
    """`chips a game`."""
    return tr(_A_GAME[unit])


def game_name(game: str) -> str:
    return tr("points game") if game == "points" else tr("bank game")


def rule_sentences(rules: Rules) -> list[str]:
    """The rules in plain sentences, for someone who is about to play."""
    later = [tr(DECLARED[name].sentence, value=value) for name, value in later_options(rules).items()]
    return [
        trn(
            "{seats} seats play {n:,} round with {deck} of 40 cards.",
            "{seats} seats play {n:,} rounds with {deck} of 40 cards.",
            rules.rounds,
            seats=rules.seats,
            deck=tr(_DECKS[rules.deck]),
        ),
        tr("An ace counts 1, a number its face and a figure ½. Draw towards 7½; over it, you are bust."),
        *rules.facts.sentences(later),
    ]


def describe_rules(rules: Rules) -> str:
    """The game, and the options that differ from its defaults. Those are written as in a league file."""
    usual = make_rules(rules.game, seats=rules.seats).options()
    changed = {key: value for key, value in rules.options().items() if key != "rounds" and value != usual[key]}
    options = [f"{key}: {str(value).lower()}" for key, value in changed.items()]
    seats, rounds = trn("{n:,} seat", "{n:,} seats", rules.seats), trn("{n:,} round", "{n:,} rounds", rules.rounds)
    return ", ".join([game_name(rules.game), seats, rounds, *options])
