"""The game in words: what the cards and amounts are called at the table, and a variant's rules in plain sentences."""

from arena.game.rules.cards import plain_name, points_text
from arena.game.rules.options import DECLARED, Rules, later_options, make_rules
from arena.text import count


def card_name(code: str, rules: Rules) -> str:
    return plain_name(code, rules.deck) + (" (matta)" if code == "Kd" and rules.has_matta else "")


def amount_text(amount: float, signed: bool = False) -> str:
    """Points or chips: `4½`, `-20`, and with `signed`, `+20`."""
    return ("-" if amount < 0 else "+" if signed and amount else "") + points_text(abs(amount))


def rule_sentences(rules: Rules) -> list[str]:
    """The rules in plain sentences, for someone who is about to play."""
    later = [DECLARED[name].sentence.format(value) for name, value in later_options(rules).items()]
    return [
        f"{rules.seats} seats play {count(rules.rounds, 'round')} with the {rules.deck.capitalize()} deck of 40 cards.",
        "An ace counts 1, a number its face and a figure ½. Draw towards 7½; over it, you are bust.",
        *rules.facts.sentences(later),
    ]


def describe_rules(rules: Rules) -> str:
    """The game, and the options that differ from its defaults."""
    usual = make_rules(rules.game, seats=rules.seats).options()
    changed = {key: value for key, value in rules.options().items() if key != "rounds" and value != usual[key]}
    options = [f"{key}: {str(value).lower()}" for key, value in changed.items()]
    return ", ".join([f"{rules.game} game", count(rules.seats, "seat"), count(rules.rounds, "round"), *options])
