"""What to ask a bot about each game, what its answers are worth, and its mistakes."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from arena.coach.analyze.interview import Context, HitCounts, Interview
from arena.coach.analyze.mistake import Circumstance, Mistake
from arena.coach.analyze.result import Figures
from arena.coach.analyze.strategy import Answers, at_usual_bets, learn_bets, learn_moves
from arena.coach.chart import MATTA, TURNED_UP, Cell, Chart, cell_of
from arena.coach.judge.play import BankPlay
from arena.coach.solve import bank_charts, points_charts
from arena.game.moves import HIT, STAND
from arena.game.rules.arrays import Floats, Ints
from arena.game.rules.options import Rules
from arena.game.solver.bank import PlayerStrategy
from arena.game.solver.decisions import Decision, Role, RoleName, bank_roles, points_roles
from arena.game.solver.equilibrium import solve_bank
from arena.game.solver.lattice import KIND_HALVES, Prospects
from arena.game.solver.points import PointsRound, PointsStrategy

_NEGLIGIBLE = 1e-12


@dataclass(frozen=True, slots=True)
class _Opponent:
    """The play against which a bot is judged: perfect play, or a rival's."""

    player: PlayerStrategy
    bank: Floats
    best_player: PlayerStrategy
    """The best reply to its bank, bets included."""
    best_stake: float
    """Best play's average bet, in minimum bets. A player's losses are counted in this."""


class BankJudge:
    def __init__(self, rules: Rules) -> None:
        self._solution = solution = solve_bank(rules)
        self._game = game = solution.game
        self._first_cards: list[int] = np.flatnonzero(game.hands.supply).tolist()
        self._least, self._most = rules.min_bet, min(rules.max_bet, rules.chips)
        self._has_levels = len(game.bets) > 1
        self.roles = bank_roles(game)
        self.context = Context(rules, (self._least, self._most)[: len(game.bets)])
        self._to_a_game = rules.min_bet * rules.rounds / 2
        """From minimum bets a round in one role, to chips a game."""
        player, best = (
            self._betting(each, solution.bank) for each in (solution.player, game.best_player(solution.bank))
        )
        self._perfect = _Opponent(player, solution.bank, best, game.mean_stake(player))

    def learn(self, interviews: Sequence[Interview], samples: int) -> list[Answers]:
        """One bot, or two. Each plays after its own usual bets, and banks against the other's."""
        bets = [learn_bets(each, self.context, self._first_cards) for each in interviews]
        usual = [at_usual_bets(self.context, each, self._levels(each)) for each, _ in bets]
        faced = usual[::-1] if len(usual) > 1 else [self.context]
        return [
            Answers([learn_moves(bot, seen, role, samples) for seen, role in zip(both, self.roles, strict=False)], *its)
            for bot, its, *both in zip(interviews, bets, usual, faced, strict=True)
        ]

    def figures(self, answers: Answers, rival: Answers | None = None) -> Figures:
        game, opponent, (player, bank) = self._game, self._opponent(rival), self._strategies(answers)
        gain, best_gain = game.gain(player, opponent.bank), game.gain(opponent.best_player, opponent.bank)
        paid, least_paid = (game.gain(opponent.player, each) for each in (bank, game.best_bank(opponent.player)))
        figures = Figures(
            value=game.value(player, opponent.bank),
            best_value=game.value(opponent.best_player, opponent.bank) if rival else self._solution.value,
            loss=max(0.0, best_gain - gain) / opponent.best_stake,
            loss_per_game=max(0.0, best_gain - gain) * self._to_a_game,
            mean_bet=game.mean_stake(player) * self._least,
            best_bet=opponent.best_stake * self._least,
        )
        exploiter = game.best_player(bank)
        exploited = game.gain(exploiter, bank) / game.mean_stake(self._solution.player)
        worst = game.gain(player, game.best_bank(player))
        figures.exploitability = max(0.0, exploited - worst / self._perfect.best_stake) / 2
        if len(self.roles) > 1:
            staked = game.mean_stake(opponent.player)
            figures.worst_value = worst / game.mean_stake(player)
            figures.bank_value = -paid / staked
            figures.bank_best_value = -least_paid / staked if rival else -self._solution.value
            figures.bank_loss = max(0.0, paid - least_paid) / staked
            figures.bank_loss_per_game = max(0.0, paid - least_paid) * self._to_a_game
            figures.bank_worst_value = -exploited
        if rival:
            chips = 2 * self._to_a_game  # What one wins, the other loses.
            figures.lead, figures.best_lead = chips * (gain - paid), chips * (best_gain - least_paid)
        return figures

    def mistakes(self, answers: Answers, rival: Answers | None = None) -> Iterator[Mistake]:
        game, opponent, (player, bank) = self._game, self._opponent(rival), self._strategies(answers)
        best, own = (game.player_prospects(opponent.bank, draws) for draws in (None, player.draws))
        unit = opponent.best_stake
        yield from _play_mistakes(
            self.context, self.roles[0], best, own, answers.by_role[0], player.stakes / unit, unit * self._to_a_game
        )
        yield from self._bet_mistakes(answers, opponent, np.stack([*map(game.gains_by_first_card, (best, own))]))
        if len(self.roles) > 1:
            best, own = (game.bank_prospects(opponent.player, draws) for draws in (None, bank))
            unit = game.mean_stake(opponent.player)
            yield from _play_mistakes(
                self.context, self.roles[1], best, own, answers.by_role[1], 1 / unit, unit * self._to_a_game
            )

    def _bet_mistakes(self, answers: Answers, opponent: _Opponent, gains: Floats) -> Iterator[Mistake]:
        """Of the bets that the bot itself placed. `gains` are from `gains_by_first_card`: best play's, and its own."""
        assert answers.bets is not None and answers.bet_faults is not None
        is_own, best = ~answers.bet_faults, opponent.best_player.stakes
        own, share = self._stakes(answers.bets * is_own), self._stakes(self._least * is_own).sum(axis=0)
        costs = ((share * best - own) * gains).sum(axis=1)
        by_card: list[tuple[int | None, Floats, Ints]] = [(None, costs.sum(axis=1), answers.bets)]
        if self._has_levels:
            by_card = [(first, costs[:, first], answers.bets[row]) for row, first in enumerate(self._first_cards)]
        for first, (cost, gain), bets in by_card:
            if cost > _NEGLIGIBLE:
                card = first or 0
                chips, best_chips = self._least * own[:, card].sum() / share[card], self._least * best[:, card].sum()
                decision = Decision(cards=(card,), total=KIND_HALVES[card])
                gain *= self._to_a_game
                yield Mistake(
                    role="player",
                    when=Circumstance() if first is None else _held(cell_of("player", decision)),
                    move=round(chips),
                    better_move=round(best_chips),
                    share=1.0,
                    cost=float(gain),
                    error=float(2 * abs(gain) * bets.std() / np.sqrt(bets.size) / max(1, abs(chips - best_chips))),
                    cost_per_game=float(cost * self._to_a_game),
                    cost_per_100_rounds=float(100 * cost / opponent.best_stake),
                    cards=[] if first is None else self.context.codes("player", decision)[0],
                )

    def play_of(self, rival: Answers) -> BankPlay:
        return BankPlay(self._game, *self._strategies(rival))

    def lead_holds(self, answers: Sequence[Answers]) -> bool:
        """Whether a real game is just so many rounds like the one that was asked about, half of them in each role."""
        rules = self.context.rules
        largest = max(int(each.bets.max()) for each in answers if each.bets is not None)
        chips_last = rules.rounds * largest * max(rules.reale_pays, rules.exact_pays) <= rules.chips
        return chips_last and rules.bank_passes in ("each_round", "never") and not self._has_levels

    def best_reply(self, rival: Answers) -> list[Chart]:
        opponent = self._opponent(rival)
        return bank_charts(self._game, opponent.best_player, self._game.best_bank(opponent.player), opponent.player)

    def _opponent(self, rival: Answers | None) -> _Opponent:
        if rival is None:
            return self._perfect
        player, bank = self._strategies(rival)
        best = self._betting(self._game.best_player(bank), bank)
        return _Opponent(player, bank, best, self._game.mean_stake(best))

    def _betting(self, player: PlayerStrategy, bank: Floats) -> PlayerStrategy:
        """A bet made before the deal tells the bank nothing. It should be the most if the player has the edge."""
        if self._has_levels or self._game.gain(player, bank) <= 0:
            return player
        return replace(player, stakes=player.stakes * self._most / self._least)

    def _strategies(self, answers: Answers) -> tuple[PlayerStrategy, Floats]:
        assert answers.bets is not None
        draws = [role.strategy(counts.chances) for role, counts in zip(self.roles, answers.by_role, strict=True)]
        player = PlayerStrategy(stakes=self._stakes(answers.bets), draws=draws[0])
        return player, draws[1] if len(draws) > 1 else self._solution.bank

    def _stakes(self, bets: Ints) -> Floats:
        stakes = self._game.stakes()
        if self._has_levels:
            for level in range(len(stakes)):
                at_level = bets * (self._levels(bets) == level)
                stakes[level, self._first_cards] = at_level.mean(axis=1) / self._least
        else:
            stakes *= bets.mean() / self._least
        return stakes

    def _levels(self, bets: Ints) -> Ints:
        return ((2 * bets > self._least + self._most) & self._has_levels).astype(int)


class PointsJudge:
    """A rival's play changes nothing in a seat's own average, so it only sets the score to beat."""

    def __init__(self, rules: Rules) -> None:
        self._game = PointsRound(rules)
        self._best = self._game.best()
        self.roles = points_roles(self._game)
        self.context = Context(rules)

    def learn(self, interviews: Sequence[Interview], samples: int) -> list[Answers]:
        return [Answers([learn_moves(each, self.context, role, samples) for role in self.roles]) for each in interviews]

    def figures(self, answers: Answers, rival: Answers | None = None) -> Figures:
        value, best = self._game.value(self._strategy(answers)), self._game.value(self._best)
        loss, rounds = max(0.0, best - value), self._game.rules.rounds
        figures = Figures(value=value, best_value=best, loss=loss, loss_per_game=rounds * loss)
        if rival:
            to_beat = self._game.value(self._strategy(rival))
            figures.lead, figures.best_lead = rounds * (value - to_beat), rounds * (best - to_beat)
        return figures

    def mistakes(self, answers: Answers, rival: Answers | None = None) -> Iterator[Mistake]:
        game, strategy = self._game, self._strategy(answers)
        for role, counts, often in zip(self.roles, answers.by_role, (1.0, game.extra_plays(strategy)), strict=False):
            is_extra_play = role.name == "extra_play"
            best = game.prospects(self._best.extra_draws, is_extra_play)
            own = game.prospects(strategy.extra_draws, is_extra_play, role.strategy(counts.chances))
            yield from _play_mistakes(self.context, role, best, own, counts, often, game.rules.rounds)

    def lead_holds(self, answers: Sequence[Answers]) -> bool:
        """No rule carries anything from one round into the next."""
        return True

    def best_reply(self, rival: Answers) -> list[Chart]:
        return points_charts(self._game, self._best)

    def _strategy(self, answers: Answers) -> PointsStrategy:
        in_round, in_extra_play = (self.roles[part].strategy(answers.by_role[part].chances) for part in (0, -1))
        return PointsStrategy(draws=in_round, extra_draws=in_extra_play)


def _play_mistakes(
    context: Context,
    role: Role,
    best: Prospects,
    own: Prospects,
    counts: HitCounts,
    stakes: Floats | float,
    to_a_game: float,
) -> Iterator[Mistake]:
    """With the faults, their parts of the loss add up to all that the bot loses against `best`.

    A mend gains what the better move is worth with the bot's `own` play to follow. `to_a_game` turns a cost for one
    round into points or chips a game.
    """
    should_hit = role.pick(best.draws)
    played_wrong = np.abs(should_hit - counts.chances)
    wrongs = np.where(should_hit, counts.asked - counts.hits - counts.faults, counts.hits)
    wrong = wrongs / counts.asked
    costs, gains = (
        role.pick(role.turn.costs(replace(each, draws=best.draws), own.draws, stakes))
        * wrong
        / np.maximum(played_wrong, _NEGLIGIBLE)
        for each in (best, own)
    )
    variances = gains**2 * (1 - wrong) / np.maximum(wrongs, 1)
    groups: dict[tuple[Cell, float], list[int]] = defaultdict(list)
    for index in np.flatnonzero(costs > _NEGLIGIBLE).tolist():
        groups[cell_of(role.name, role.decisions[index]), should_hit[index]].append(index)
    for (cell, hit), members in groups.items():
        cost = float(costs[members].sum())
        costliest = role.decisions[members[costs[members].argmax()]]
        cards, shown = context.codes(role.name, costliest)
        yield Mistake(
            role=role.name,
            when=_circumstance(role.name, cell, context),
            move=STAND if hit else HIT,
            better_move=HIT if hit else STAND,
            share=cost / float((costs[members] / wrong[members]).sum()),
            cost=to_a_game * float(gains[members].sum()),
            error=2 * to_a_game * float(np.sqrt(variances[members].sum())),
            cost_per_game=to_a_game * cost,
            cost_per_100_rounds=100 * cost,
            cards=cards,
            rival_cards=shown,
            rival_hidden=int(role.name == "bank" and not costliest.shows_all),
        )


def _held(cell: Cell) -> Circumstance:
    return Circumstance(has_matta=True) if cell.total == MATTA else Circumstance(totals=(cell.total / 2,) * 2)


def _circumstance(role: RoleName, cell: Cell, context: Context) -> Circumstance:
    when = _held(cell)
    if len(context.bets) > 1:
        when.bet_level = "high" if cell.level else "low"
    if role == "player":
        when.face_down = "matta" if cell.known == MATTA else cell.known / 2
    if role == "bank":
        shown = cell.known / 2, cell.known / 2
        when.rival_shows = "matta" if cell.known == MATTA else "exact" if cell.known == TURNED_UP else shown
    return when
