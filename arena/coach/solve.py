"""`solve`: best play for a variant, with its value, its charts, and how the simple strategies compare."""

import os
from collections.abc import Collection, Iterator, Mapping
from functools import lru_cache
from pathlib import Path
from typing import Any

from msgspec import Struct

from arena.coach import win_charts
from arena.coach.chart import Chart, chart_legend, chart_table, chart_title, charts_text, label, make_chart
from arena.coach.win_charts import WholeGame
from arena.errors import UsageError
from arena.game.rules.arrays import Floats
from arena.game.rules.cards import points_text
from arena.game.rules.facts import GAMES
from arena.game.rules.options import Rules, make_rules
from arena.game.situation import pack_situations
from arena.game.solver.bank import BankRound, PlayerStrategy
from arena.game.solver.decisions import bank_roles, points_roles
from arena.game.solver.equilibrium import Solution, solve_bank
from arena.game.solver.hint import Unsolved, hint, out_of_reach
from arena.game.solver.points import PointsRound, PointsStrategy
from arena.game.solver.tables import table_name, table_text
from arena.game.solver.wins import MOST_ROUNDS
from arena.game.view import Setting, View, views
from arena.game.wording import describe_rules
from arena.language import tr, tr_number, trc
from arena.league.config.choice import RuleChanges, VariantChoice, choose, with_rules
from arena.league.config.document import Config
from arena.league.config.file import LeagueFile
from arena.league.job import Job, Listener, Result, new_job
from arena.league.model import League, Variant
from arena.tables import TextTable, grid, paragraph, section

_THRESHOLDS = [halves / 2 for halves in range(6, 15)]


def solve(
    *,
    config: Config | None = None,
    variant: VariantChoice | None = None,
    rule: RuleChanges | None = None,
    tables: str | os.PathLike[str] | None = None,
    progress: Listener | None = None,
) -> "SolveResult":
    """Work out best play for a variant.

    Args:
        config: A league file, or a dict shaped like one, for its variants and limits.
        variant: The name of a variant, or a dict shaped like one. By default, the first.
        rule: Options to change in the variant, as a dict or as `KEY=VALUE` texts.
        tables: A folder to write the nash bot's tables to. Without `variant`, it gets those of every variant.
        progress: Is called with each `Notice` and `Progress`.
    """
    with new_job(progress) as job:
        league = choose(LeagueFile(config), variant)
        if tables is not None:
            write_tables(Path(tables), league, rule)
        return _best_play(first_variant(job, league, rule))


class Threshold(Struct):
    """What it is worth always to stand at one total."""

    stand_at: float
    value: float
    worst_value: float | None = None
    """Against the free bank that replies best to it."""


class SolveResult(Struct, Result, kw_only=True):
    """Best play for a variant. As JSON, these fields are public. A figure that the variant does not have is None."""

    variant: str
    rules: dict[str, Any]
    rank_by: str = "score"
    unsolved: list[Unsolved] = []
    """If there is anything here, there are no figures and no charts."""
    value: float | None = None
    """Points a round, or the player's gain per chip bet."""
    bank_edge: float | None = None
    exploitability: float | None = None
    exploitability_with_order: float | None = None
    mean_bet: float | None = None
    high_bets: dict[str, float] | None = None
    """By first card: the chance of betting the most, and not the least."""
    thresholds: list[Threshold] = []
    charts: list[Chart] = []
    whole_game: WholeGame | None = None
    """Under `rank_by: wins`, this takes the place of all the figures and charts above."""

    def policy(self, view: View) -> float:
        """The chance that best play hits, under the rules that were solved.

        Args:
            view: A seat that is to hit or stand, as a bot gets it or as `situation` makes it.
        """
        rules = _rules_of(*self.rules.items())
        if self.unsolved:
            raise UsageError(_no_best_play(self))
        if (view.game, len(view.seats)) != (rules.game, rules.seats) or view.round > rules.rounds:
            raise UsageError(tr("That view does not fit what was solved: {rules}.", rules=describe_rules(rules)))
        if view.is_bank and rules.bank_stands_at is not None:
            return float(view.total < rules.bank_stands_at)
        if (advice := hint(next(views(Setting(rules, self.rank_by), pack_situations([view]))))) is None:
            raise UsageError(tr("There is no choice between hitting and standing in {view!r}.", view=view))
        return advice.hit_chance

    def __str__(self) -> str:
        return _text(self, self._title())

    def _title(self) -> str:
        return f"{self.variant}: {describe_rules(make_rules(**self.rules))}"

    def _tables(self) -> dict[str, TextTable]:
        if self.unsolved:
            return {self._title(): TextTable([_no_best_play(self)], [])}
        if whole := self.whole_game:
            charts = {win_charts.title(chart): win_charts.text_table(whole, chart) for chart in whole.charts}
            return {self._title(): TextTable([_wins_summary(self, whole)], []), **charts}
        tables = {self._title(): TextTable([_score_summary(self)], [])}
        if self.high_bets:
            tables[tr("The bet")] = _bets(self.high_bets)
        tables |= {chart_title(chart): chart_table(chart) for chart in self.charts}
        tables[trc("of a chart", "Key")] = TextTable([chart_legend(self.rules)], [])
        return tables | {tr("Standing at a fixed total"): _thresholds(self)}


@lru_cache(maxsize=4)
def _rules_of(*options: tuple[str, Any]) -> Rules:
    return make_rules(**dict(options))


def write_tables(folder: Path, league: League, rule: RuleChanges | None) -> list[Path]:
    """The nash bot's, for each variant of the league."""
    all_rules = [with_rules(each, rule).rules for each in league.variants]
    tables = {folder / table_name(rules): rules for rules in all_rules}
    folder.mkdir(parents=True, exist_ok=True)
    for path, rules in tables.items():
        path.write_bytes(table_text(rules).encode())
    return list(tables)


def first_variant(job: Job, league: League, rule: RuleChanges | None) -> Variant:
    first, *others = league.variants
    changed = with_rules(first, rule)
    if others:
        names = ", ".join(each.name for each in others)
        job.notice(tr("This is {variant}. --variant chooses another: {others}", variant=first.name, others=names))
    return changed


def _best_play(variant: Variant) -> SolveResult:
    rules = variant.rules
    if reasons := out_of_reach(rules, variant.rank_by):
        return SolveResult(variant=variant.name, rules=rules.options(), rank_by=variant.rank_by, unsolved=reasons)
    if variant.rank_by == "wins":
        whole = win_charts.whole_game(rules)
        return SolveResult(variant=variant.name, rules=rules.options(), rank_by="wins", whole_game=whole)
    return _bank(variant.name, rules) if rules.facts.has_bank else _points(variant.name, rules)


def _points(name: str, rules: Rules) -> SolveResult:
    game = PointsRound(rules)
    best = game.best()
    return SolveResult(
        variant=name,
        rules=rules.options(),
        value=game.value(best),
        thresholds=[Threshold(total, game.value(game.standing_at(total))) for total in _THRESHOLDS],
        charts=points_charts(game, best),
    )


def points_charts(game: PointsRound, strategy: PointsStrategy) -> list[Chart]:
    return [
        make_chart(role, draws, game.turn.reach(draws) * game.chances)
        for role, draws in zip(points_roles(game), (strategy.draws, strategy.extra_draws), strict=False)
    ]


def _bank(name: str, rules: Rules) -> SolveResult:
    solution = solve_bank(rules)
    game, player = solution.game, solution.player
    play = SolveResult(
        variant=name,
        rules=rules.options(),
        value=solution.value,
        bank_edge=-solution.value,
        exploitability=solution.exploitability,
        exploitability_with_order=solution.exploitability_with_order,
        thresholds=[_threshold(solution, total) for total in _THRESHOLDS],
        charts=bank_charts(game, player, solution.bank, player),
    )
    if len(game.bets) > 1:
        play.mean_bet = game.mean_stake(player) * rules.min_bet
        raises = (1 - player.stakes[0])[game.hands.supply > 0].round(3).tolist()
        play.high_bets = dict(zip(play.charts[0].rows, raises, strict=True))
    return play


def _threshold(solution: Solution, total: float) -> Threshold:
    game = solution.game
    player = game.player_standing_at(total)
    worst = game.value(player, game.best_bank(player)) if game.rules.bank_stands_at is None else None
    return Threshold(total, game.value(player, solution.bank), worst)


def bank_charts(game: BankRound, player: PlayerStrategy, bank: Floats, banks_rival: PlayerStrategy) -> list[Chart]:
    player_met = game.player_turn.reach(player.draws, player.stakes) * game.chances[game.shown.hands][:, None]
    bank_met = game.bank_turn.reach(bank) * game.bank_chances(game.player_stands(banks_rival))
    return [
        make_chart(role, draws, met, level, bet if len(game.bets) > 1 else None)
        for role, draws, met in zip(bank_roles(game), (player.draws, bank), (player_met, bank_met), strict=False)
        for level, bet in enumerate(game.bets.tolist())
    ]


# The wording


def _text(play: SolveResult, title: str) -> str:
    if play.unsolved:
        return f"{paragraph(title)}\n\n{paragraph(_no_best_play(play))}"
    if whole := play.whole_game:
        pictures = [win_charts.picture(whole, chart) for chart in whole.charts]
        legend = win_charts.legend(GAMES[play.rules["game"]].has_bank)
        return "\n\n".join([paragraph(title), paragraph(_wins_summary(play, whole)), *pictures, paragraph(legend)])
    parts = [paragraph(title), paragraph(_score_summary(play))]
    if play.high_bets:
        parts.append(section(tr("The bet"), grid(*_bets(play.high_bets), names=0)))
    thresholds = section(tr("Standing at a fixed total"), grid(*_thresholds(play), names=0))
    return "\n\n".join([*parts, charts_text(play.charts, play.rules), thresholds])


def _wins_summary(play: SolveResult, whole: WholeGame) -> str:
    return " ".join(win_charts.summary(whole, GAMES[play.rules["game"]].has_bank))


def _no_best_play(play: SolveResult) -> str:
    options = {"seats": "--rule seats=2", "rounds": f"--rule rounds={MOST_ROUNDS}"}
    added = " ".join(options[reason] for reason in play.unsolved)
    advice = tr("For the nearest variant that has one, add {options}.", options=added)
    return " ".join([tr("There is no best play to show."), why_unsolved(play.unsolved, play.rules), advice])


def why_unsolved(reasons: Collection[str], rules: Mapping[str, Any]) -> str:
    sentences = {
        "seats": tr(
            "This table has {seats} seats, and the solver knows this variant only at two.", seats=rules["seats"]
        ),
        "rounds": tr(
            "This game has {rounds:,} rounds, and the solver can play for the win in at most {most}.",
            rounds=rules["rounds"],
            most=MOST_ROUNDS,
        ),
    }
    return " ".join(sentences[reason] for reason in reasons)


def _score_summary(play: SolveResult) -> str:
    if play.bank_edge is not None:
        return " ".join(_bank_summary(play, play.bank_edge))
    return tr(
        "Best play scores {value:.6f} points a round, extra plays included. That is for a seat "
        "that looks at its own cards alone, and plays for its average score.",
        value=play.value,
    )


def _bank_summary(play: SolveResult, edge: float) -> Iterator[str]:
    stands_at = play.rules["bank_stands_at"]
    if stands_at is None and edge >= 0:
        yield tr("With best play on both sides, the bank's edge is {edge:.3%} of the chips bet.", edge=edge)
    elif stands_at is None:
        yield tr("With best play on both sides, the player's edge is {edge:.3%} of the chips bet.", edge=-edge)
    elif edge >= 0:
        yield tr(
            "Against best play, with a bank that stands at {total}, the bank's edge is {edge:.3%} of the chips bet.",
            total=points_text(stands_at),
            edge=edge,
        )
    else:
        yield tr(
            "Against best play, with a bank that stands at {total}, the player's edge is {edge:.3%} of the chips bet.",
            total=points_text(stands_at),
            edge=-edge,
        )
    if play.mean_bet is not None:
        yield tr("The player bets the least or the most, {chips:,.1f} chips on average.", chips=play.mean_bet)
    if stands_at is None:
        yield tr(
            "The best rival would win {gain:.4%} of a bet a round from this strategy. "
            "The solver's bank ignores the order of the face-up cards: "
            "a rival that used it would win {with_order:.3%}.",
            gain=play.exploitability,
            with_order=play.exploitability_with_order,
        )


def _bets(high_bets: Mapping[str, float]) -> TextTable:
    row = [trc("column", "bets the most (%)"), *(f"{100 * chance:.0f}" for chance in high_bets.values())]
    return TextTable([trc("column", "face down"), *map(label, high_bets)], [row])


def _thresholds(play: SolveResult) -> TextTable:
    if play.bank_edge is None:
        headers, form = [trc("column", "points a round")], ".6f"
    elif play.rules["bank_stands_at"] is None:
        headers, form = [trc("column", "against the bank above"), trc("column", "against the best reply")], "+.3%"
    else:
        headers, form = [trc("column", "gain per chip bet")], "+.3%"
    rows = [
        [points_text(row.stand_at), *(tr_number(x, form) for x in (row.value, row.worst_value) if x is not None)]
        for row in play.thresholds
    ]
    return TextTable([trc("column", "stands at"), *headers], rows)
