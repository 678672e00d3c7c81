"""The three environments: by their libraries' own checks, and against the solver's exact values."""

import subprocess
import sys
import warnings
from itertools import pairwise

import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from pettingzoo.test import api_test, seed_test

import arena
from arena.game.batches import batch
from arena.game.observations import BET, IS_BET, TOTAL
from arena.game.solver.bank import bank_round
from tests.support import speaker, stands_at

ID = "arena.env:SevenAndAHalf-v0"
RULE_SETS = [
    {"game": "bank"},
    {"game": "points", "seats": 3, "rounds": 3, "rank_by": "wins"},
    {"seats": 4, "chips": 25, "bet_after_first_card": True, "show_exact": True, "bet_levels": 5, "rounds": 5},
    {"seats": 12, "rounds": 2, "bank_stands_at": 7, "bank_passes": "never"},
]
quick = pytest.mark.quick


def stand_at(total):
    """It bets the least."""
    return lambda seen: (seen[..., IS_BET] == 0) & (seen[..., TOTAL] * 7.5 < total - 0.1)


def episode(env, policy, seed=None):
    """Each observation with its view, and the rewards."""
    seen, info = env.reset(seed=seed)
    steps, rewards, is_over = [(seen, info["view"])], [], False
    while not is_over:
        seen, reward, is_over, is_cut, info = env.step(int(policy(seen)))
        assert not is_cut
        steps.append((seen, info["view"]))
        rewards.append(reward)
    return steps, rewards


def returns(policy, games=4000, each=2, **options):
    """The first few episodes of each game of a vector environment, so that short ones are not favoured."""
    envs = gymnasium.make_vec(ID, num_envs=games, **options)
    seen, _ = envs.reset(seed=1)
    totals, ended = np.zeros((games, each + 1)), np.zeros(games, dtype=int)
    while ended.min() < each:
        seen, rewards, is_over, _, _ = envs.step(policy(seen))
        totals[np.arange(games), np.minimum(ended, each)] += rewards
        ended += is_over
    return totals[:, :each].ravel()


def about(samples):
    return pytest.approx(samples.mean(), abs=3.5 * samples.std() / np.sqrt(len(samples)))


@quick
@pytest.mark.parametrize("options", [*RULE_SETS, {"rivals": ["nash"], "ties": "push"}])
def test_gymnasiums_check_passes(options):
    with warnings.catch_warnings(action="error"):
        check_env(gymnasium.make(ID, **options).unwrapped)


@pytest.mark.slow
def test_stable_baselines_check_passes():
    checker = pytest.importorskip("stable_baselines3.common.env_checker", reason="it needs torch")
    with warnings.catch_warnings(action="error"):
        checker.check_env(gymnasium.make(ID).unwrapped)


@quick
@pytest.mark.parametrize("options", RULE_SETS)
def test_pettingzoos_checks_pass(options):
    with warnings.catch_warnings(action="error"):
        api_test(arena.env.aec(**options), num_cycles=60)
        seed_test(lambda: arena.env.aec(**options), num_cycles=20)


@quick
@pytest.mark.parametrize("options", RULE_SETS)
def test_the_rewards_add_up_to_the_result_and_a_bot_would_see_the_same(options):
    env = gymnasium.make(ID, **options)
    env.action_space.seed(0)
    for seed in range(6):
        steps, rewards = episode(env, lambda _: env.action_space.sample(), seed)
        last = steps[-1][1]
        scores = [seat.score for seat in last.seats]
        if last.rank_by == "wins":
            assert sum(rewards) == (scores[last.seat] == max(scores)) / scores.count(max(scores))
        else:
            assert sum(rewards) == scores[last.seat] - last.rules.starting_score
        for seen, view in steps:
            assert env.observation_space.contains(seen)
            assert (seen == batch([view]).observations[0]).all()


@pytest.mark.parametrize(
    ("options", "total", "value"),
    [
        ({"game": "points"}, 4, 12 * 5.187924),
        ({}, 6, None),
        ({"bank_stands_at": 5, "bank_passes": "never"}, 4, 5 * 10 * (-0.13162 + 0.12490)),
        ({"rank_by": "wins", "seats": 3, "rounds": 3}, 5, 1 / 3),
    ],
)
@pytest.mark.slow
def test_a_fixed_policys_mean_return_is_its_exact_value(options, total, value):
    if value is None:
        game = bank_round(arena.make_rules())
        as_player = game.value(game.player_standing_at(total), game.bank_standing_at(5))
        value = 5 * 10 * (as_player - game.value(game.player_standing_at(5), game.bank_standing_at(total)))
    assert about(returns(stand_at(total), **options)) == value


@quick
def test_the_levels_of_a_bet_run_evenly_up_to_what_the_seat_holds():
    envs = gymnasium.make_vec(ID, num_envs=200, bet_levels=4, chips=70)
    before, _ = envs.reset(seed=0)
    actions = np.arange(200) % 4
    after = envs.step(actions)[0]
    is_first_bet = (before[:, IS_BET] == 1) & (before[:, 13] > 0.85)
    assert set(zip(actions[is_first_bet], np.rint(100 * after[is_first_bet, BET]), strict=True)) == {
        (0, 10),
        (1, 30),
        (2, 50),
        (3, 70),
    }


@quick
def test_a_seed_decides_the_games_and_the_step_after_an_end_starts_the_next():
    def run(seed):
        envs = gymnasium.make_vec(ID, num_envs=30, rounds=1, rivals=["random"])
        envs.reset(seed=seed)
        return [envs.step(np.zeros(30, dtype=int))[:3] for _ in range(8)]

    steps = run(1)
    assert str(steps) == str(run(1)) != str(run(2))
    for (_, _, was_over), (_, rewards, is_over) in pairwise(steps):
        assert not rewards[was_over].any() and not is_over[was_over].any()


def test_rivals_play_as_in_a_league():
    """A bot with params, and one that answers a batch, each stand at 6."""

    class Batches:
        def play_batch(self, views):
            return views.observations[:, TOTAL] < 5.9 / 7.5

    mirror = returns(stand_at(5), games=600, each=1, rivals=[stands_at(6)])
    assert (mirror == returns(stand_at(5), games=600, each=1, rivals=[Batches])).all()
    assert (mirror != returns(stand_at(5), games=600, each=1, rivals=[stands_at(5)])).any()


@quick
def test_each_seat_of_each_game_has_its_own_memory_and_hears_of_every_round():
    made = []

    class Rival:
        def __init__(self):
            self.heard = []
            made.append(self)

        def play(self, view):
            return "stand"

        def round_over(self, view):
            self.heard.append((view.round, view.seat))

    env = gymnasium.make(ID, rivals=[Rival], seats=3, rounds=3)
    for seed in (0, None, None):
        episode(env, stand_at(5), seed)
    assert len(made) == 6
    assert all(rival.heard == [(number, rival.heard[0][1]) for number in (1, 2, 3)] for rival in made)


@quick
def test_two_folder_bots_keep_their_own_helpers_and_files(club):
    for name, chips in (("a", 20), ("b", 30)):
        club.write(f"{name}/chips.txt", str(chips))
        club.write(f"{name}/rival_helper.py", "CHIPS = int(open('chips.txt').read())")
        club.write(
            f"{name}/bot.py", "from rival_helper import CHIPS\ndef play(v): return 'stand'\ndef bet(v): return CHIPS"
        )
    env = gymnasium.make(ID, rivals=[club.folder / "a", club.folder / "b"], rounds=2)
    views = [view for seed in range(12) for _, view in episode(env, stand_at(5), seed)[0]]
    assert {view.seats[1 - view.seat].bet for view in views if view.is_bank} == {20, 30}


@quick
@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"tie": "push"}, "Did you mean 'ties'"),
        ({"rank_by": "win"}, "rank_by"),
        ({"bet_levels": 1}, "bet_levels"),
        ({"rivals": []}, "rivals is empty"),
        ({"rivals": ["treshold"]}, "threshold"),
        ({"rivals": [speaker("honest")]}, "must be a Python bot"),
        ({"rivals": [lambda view: 1 / 0], "game": "points"}, "The rival lambda failed: ZeroDivisionError"),
    ],
)
def test_a_mistake_is_explained(options, words):
    with pytest.raises(arena.ArenaError, match=words):
        episode(gymnasium.make(ID, **options), stand_at(5), 0)


@quick
@pytest.mark.parametrize("actions", [[0], [0, 2], [0, -1], [0.5, 0], ["hit", "hit"]])
def test_an_action_outside_the_space_is_refused(actions):
    envs = gymnasium.make_vec(ID, num_envs=2)
    envs.reset()
    with pytest.raises(arena.ArenaError, match="2 of the actions 0 to 1"):
        envs.step(actions)


@quick
def test_in_pettingzoo_each_agent_is_paid_its_own_result():
    env, paid = arena.env.aec(game="bank", seats=3), {}
    env.reset(seed=3)
    for agent in env.agent_iter():
        seen, reward, is_over, _, info = env.last()
        paid[agent] = paid.get(agent, 0) + reward
        assert agent == f"seat_{info['view'].seat}" and (seen == batch([info["view"]]).observations[0]).all()
        env.step(None if is_over else int(stand_at(5)(seen)))
    assert [paid[f"seat_{seat}"] for seat in range(3)] == [seat.score - 500 for seat in info["view"].seats]
    assert any(paid.values())


def test_without_the_extra_it_says_what_to_install():
    code = "import sys, arena; sys.modules['gymnasium'] = None\ntry: arena.env\nexcept arena.ArenaError as e: print(e)"
    assert "pip install '.[train]'" in subprocess.check_output([sys.executable, "-c", code], text=True)


@pytest.mark.parametrize("make", [gymnasium.make, gymnasium.make_vec])
def test_a_hand_in_is_a_rival_only_with_a_yes(club, make):
    club.write("download/ana.py", "def play(view): return 'stand'")
    arena.intake(club.folder / "download", to=club.folder / "bots", trust_bots=True)
    (hand_in,) = (club.folder / "bots").glob("ana*")
    with pytest.raises(arena.ArenaError, match="trust_bots=True"):
        make(ID, rivals=[hand_in])
    assert make(ID, rivals=[hand_in], trust_bots=True).reset(seed=0)[0].any()
