"""Whether the coach's advice is true: mend each bot's top mistake as its author would, and play new cards.

And how often a seat that plays best is accused of a mistake.
"""

import argparse
from dataclasses import replace
from typing import NamedTuple

from arena.coach.analyze.analysis import analysis_of
from arena.coach.analyze.result import worth_showing
from arena.coach.analyze.trials import Sparring, mean_and_error, tried_mistakes
from arena.coach.judge.choice import judge_of
from arena.league.config.bots import find_bot
from arena.league.config.choice import choose, conditions_of
from arena.league.config.file import LeagueFile
from arena.league.job import new_job
from arena.league.workers.inline import inline_bot
from tests.support import ROOT


def lead_of(view):
    scores = [seat.score for seat in view.seats]
    return scores.pop(view.seat) - max(scores)


def bot(hits, bets=lambda view: view.min_bet):
    return {"play": lambda view: "hit" if hits(view) else "stand", "bet": bets}


def learner():
    """It draws further while its hands have seldom gone bust."""
    seen = {"hands": 1, "busts": 0}

    def round_over(view):
        seen["hands"] += 1
        seen["busts"] += view.seats[view.seat].total > 7.5

    return bot(lambda view: view.total < (6.5 if seen["busts"] < 0.4 * seen["hands"] else 3)) | {
        "round_over": round_over
    }


BOTS = {
    "stands at 5": lambda: bot(lambda view: view.total < 5),
    "stands at 3": lambda: bot(lambda view: view.total < 3),
    "never draws": lambda: bot(lambda view: False),
    "bold": lambda: bot(lambda view: view.total < 6.5, lambda view: view.max_bet),
    "tosses coins": lambda: bot(lambda view: view.rng.random() < 0.5, lambda view: view.rng.randint(10, view.max_bet)),
    "backwards": lambda: bot(lambda view: 2 < view.total < 7),
    "fears a bust": lambda: bot(lambda view: view.bust_chance < 0.25, lambda view: min(30, view.max_bet)),
    "catches up": lambda: bot(
        lambda view: view.total < (6 if lead_of(view) < 0 else 4),
        lambda view: view.max_bet if lead_of(view) <= 0 else view.min_bet,
    ),
    "ends wildly": lambda: bot(
        lambda view: view.total < (7 if view.round == view.rounds else 4.5),
        lambda view: view.max_bet if view.round == view.rounds else view.min_bet,
    ),
    "learns": learner,
}


def is_within(value, span):
    return span is None or ((span[0] is None or span[0] <= value) and (span[1] is None or value <= span[1]))


def applies(mistake, view):
    """From the mistake's public facts and the bot's own view."""
    when, has_matta = mistake.when, any(card.is_matta for card in view.cards)
    role = "bank" if view.is_bank else "extra_play" if view.is_extra_play else "player" if view.min_bet else "round"
    if role != mistake.role or (when.has_matta and not has_matta):
        return False
    if when.totals and (has_matta or not is_within(view.total, when.totals)):
        return False
    if when.face_down and when.face_down != ("matta" if view.cards[0].is_matta else view.cards[0].value):
        return False
    if when.rival_shows is not None:
        stood = [seat for seat in view.seats if seat.status == "stood"]
        sums = [min(7.5, sum(7.5 if card.is_matta else card.value for card in seat.cards)) for seat in stood]
        named = {
            "to_play": not stood,
            "exact": any(not seat.hidden for seat in stood),
            "matta": any(seat.hidden and card.is_matta for seat in stood for card in seat.cards),
        }
        if not named.get(
            when.rival_shows, when.rival_shows not in named and stood and is_within(max(sums), when.rival_shows)
        ):
            return False
    return is_within(view.round, when.rounds) and (when.lead is None or is_within(lead_of(view), when.lead))


def mended(code, mistake):
    better, is_bet = mistake.better_move, isinstance(mistake.better_move, int)

    def play(view):
        move = code["play"](view)
        return better if not is_bet and applies(mistake, view) else move

    def bet(view):
        chips = code["bet"](view)
        if not (is_bet and applies(mistake, view)):
            return chips
        return min(view.max_bet, max(chips, better)) if better > mistake.move else min(chips, better)

    return code | {"play": play, "bet": bet}


def seated(code):
    return inline_bot(argparse.Namespace(**code), "bot")


class Tried(NamedTuple):
    mistake: object
    gain: float
    error: float

    @property
    def is_worse(self):
        return self.gain + self.error < 0

    @property
    def is_as_claimed(self):
        """Within a quarter, beyond the two errors."""
        return abs(self.gain - self.mistake.cost) <= self.error + self.mistake.error + self.mistake.cost / 4


def sparring(variant, conditions, seed, samples, has_learner=False):
    play = judge_of(variant.rules, variant.rank_by).play
    table = Sparring(variant=variant, conditions=conditions, play=play, bot=None, rival=None, seed=seed)
    return table.sized(samples, has_learner=has_learner)


def try_top_mistake(make, variant, conditions, samples):
    """None if no mistake is found. The new games are twice as many as the analysis had."""
    if not (mistakes := worth_showing(analysis_of(seated(make()), variant, conditions, samples))):
        return None
    table = sparring(variant, conditions, "new cards", 2 * samples, has_learner="round_over" in make())
    before, after = (
        replace(table, bot=seated(code)).played().results for code in (make(), mended(make(), mistakes[0]))
    )
    return Tried(mistakes[0], *mean_and_error(after - before))


def is_best_play_accused(variant, conditions, seed, samples):
    """By score `nash` is asked. Where games are judged, the judge's own play takes the bot's seat."""
    judge = judge_of(variant.rules, variant.rank_by)
    if judge.is_exact and variant.rank_by == "score":
        return bool(worth_showing(analysis_of(find_bot("nash"), variant, conditions, samples, seed=seed)))
    table = sparring(variant, conditions, seed, samples)
    return any(tried_mistakes(table, judge, table.played(), tries=3, samples=samples))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--config", default=ROOT / "configs" / "league.yaml")
    parser.add_argument("--variant", action="append", help="by default, all")
    parser.add_argument("--bots", type=int, default=len(BOTS))
    parser.add_argument("--seeds", type=int, default=20, help="for best play")
    parser.add_argument("--samples", type=int, default=20_000, help="as for a feedback page")
    given = parser.parse_args()
    league = choose(LeagueFile(given.config), None)
    conditions = conditions_of(league)
    with new_job():
        for variant in league.variants:
            if given.variant and variant.name not in given.variant:
                continue
            print(f"== {variant.name}, in {variant.unit} a game ==")
            for name, make in list(BOTS.items())[: given.bots]:
                if (tried := try_top_mistake(make, variant, conditions, given.samples)) is None:
                    print(f"{name:<14}no mistake found", flush=True)
                    continue
                top, verdict = tried.mistake, "WORSE" if tried.is_worse else "ok" if tried.is_as_claimed else "OFF"
                figures = f"claimed {top.cost:8.3f} ± {top.error:6.3f}, gained {tried.gain:8.3f} ± {tried.error:6.3f}"
                print(f"{name:<14}{figures} {verdict:<6}{top.role} {top.situation}: {top.better}", flush=True)
            accused = sum(is_best_play_accused(variant, conditions, str(n), given.samples) for n in range(given.seeds))
            print(f"Best play is accused in {accused} of {given.seeds} seeds.", flush=True)


if __name__ == "__main__":
    main()
