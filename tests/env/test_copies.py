"""A copy of an environment, made in mid-game, plays on just as the original does."""

import copy
import pickle
import random
import subprocess
import sys
import textwrap
import threading

import gymnasium
import numpy as np
import pytest

import arena

ID = "arena.env:SevenAndAHalf-v0"
COPIERS = pytest.mark.parametrize(
    "copier", [copy.deepcopy, lambda env: pickle.loads(pickle.dumps(env))], ids=["deepcopy", "pickle"]
)
REMEMBERS_EVERYWHERE = """
    import enum, functools, threading
    from dataclasses import dataclass
    from pathlib import Path
    from random import random
    import numpy as np
    import helper

    LOCK, UNSET, calls = threading.Lock(), object(), 0
    FILES = [Path(__file__), helper.__file__]
    RULES = {"low": lambda view: view.total < 3}

    class Mood(enum.Enum):
        CALM = 1

    @dataclass
    class Note:
        gain: float

    def counter():
        count = 0
        def next_one():
            nonlocal count
            count += 1
            return count
        return next_one

    tick = counter()

    @functools.cache
    def limit(number):
        return 2 + number % 5

    def seen(mark=UNSET, all_seen=[]):
        assert mark is UNSET
        all_seen.append(1)
        return len(all_seen)

    class Bot:
        made = 0

        def __init__(self):
            super().__init__()
            Bot.made += 1
            self.notes, self.mood, self.lock = [], Mood.CALM, LOCK

        def play(self, view):
            global calls
            calls += 1
            assert all(Path(file).exists() for file in FILES)
            assert self.mood is Mood.CALM and all(type(note) is Note for note in self.notes)
            memories = calls + 2 * tick() + 3 * seen() + Bot.made + len(self.notes) + 5 * helper.count()
            chance = int(9 * view.rng.random()) + int(9 * random()) + np.random.randint(9)
            return "hit" if RULES["low"](view) or view.total < limit(memories + chance + helper.calls) else "stand"

        def round_over(self, view):
            self.notes.append(Note(view.seats[view.seat].gain))
"""
HELPER = """
    calls = 0

    def count():
        global calls
        calls += 1
        return calls
"""


class Grudge:
    def __init__(self):
        self.losses = 0

    def play(self, view):
        return "hit" if view.total < 3 + self.losses % 4 else "stand"

    def round_over(self, view):
        self.losses += view.seats[view.seat].gain < 0


def tosses(view):
    return view.rng.choice(["hit", "stand"])


def counting():
    calls = []
    return lambda view: calls.append(1) or ("hit" if view.total < 2 + len(calls) % 5 else "stand")


def local_class():
    class Local(Grudge):
        pass

    return Local


def folder_bot(folder):
    (folder / "bot.py").write_text(textwrap.dedent(REMEMBERS_EVERYWHERE))
    (folder / "helper.py").write_text(textwrap.dedent(HELPER))
    return folder


def one_file_bot(folder):
    code = "n = 0\ndef play(view):\n    global n\n    n += 1\n    return 'hit' if view.total < 2 + n % 5 else 'stand'"
    (folder / "mine.py").write_text(code)
    return folder / "mine.py"


RIVALS = {
    "default": lambda folder: None,
    "house": lambda folder: ["nash", "random", "counter"],
    "file": lambda folder: [one_file_bot(folder)] * 2,
    "folder": lambda folder: [folder_bot(folder)] * 2,
    "functions": lambda folder: [tosses, counting(), lambda view: random.choice(["hit", "stand"])],
    "classes": lambda folder: [Grudge, local_class(), Grudge()],
}


def play_on(env, steps):
    """All that it returns, through the ends of several games."""
    seen = []
    for step in range(steps):
        if isinstance(env, gymnasium.vector.VectorEnv):
            observation, reward, is_over, _, _ = env.step((np.arange(env.num_envs) + step) % 2)
        else:
            observation, reward, is_over, _, _ = env.step(step % 2)
            if is_over:
                env.reset()
        seen.append([np.asarray(each).tolist() for each in (observation, reward, is_over)])
    return seen


@COPIERS
@pytest.mark.parametrize("rivals", RIVALS)
@pytest.mark.parametrize("games", [None, 5])
def test_a_copy_plays_on_as_the_original_does(copier, rivals, games, tmp_path):
    options = {"seats": 3, "rounds": 3, "rivals": RIVALS[rivals](tmp_path)}
    env = gymnasium.make_vec(ID, games, **options) if games else gymnasium.make(ID, **options)
    env.reset(seed=1)
    play_on(env, 11)
    copied = copier(env)
    expected = play_on(env, 40)
    env.close()
    again = copier(copied)
    assert play_on(copied, 40) == expected
    assert play_on(again, 40) == expected


@COPIERS
@pytest.mark.parametrize("options", [{"game": "points", "seats": 3}, {"seats": 12, "bet_after_first_card": True}])
def test_a_copy_with_an_agent_in_every_seat_plays_on_too(copier, options):
    def finish(env, steps):
        seen = []
        for agent in env.agent_iter(steps):
            observation, reward, is_over, _, info = env.last()
            seen.append((agent, observation.tolist(), reward))
            env.step(None if is_over else info["view"].rng.randrange(2))
        return seen

    env = arena.env.aec(**options)
    env.reset(seed=2)
    finish(env, 9)
    copied = copier(env)
    assert finish(copied, 1000) == finish(env, 1000)


@COPIERS
def test_a_copy_may_be_made_before_the_first_game(copier):
    env = gymnasium.make(ID, rivals=["random"], game="points")
    copied = copier(env)
    for each in (env, copied):
        each.reset(seed=3)
    assert play_on(copied, 60) == play_on(env, 60)


def test_a_function_that_cannot_be_copied_is_shared():
    lock = threading.Lock()
    env = gymnasium.make(ID, rivals=[lambda view: "hit" if lock.locked() else "stand"])
    env.reset(seed=4)
    assert play_on(copy.deepcopy(env), 20) == play_on(env, 20)


def test_a_pickle_plays_on_in_another_process(tmp_path):
    env = gymnasium.make(ID, rivals=[folder_bot(tmp_path), "nash"], seats=3)
    env.reset(seed=5)
    play_on(env, 8)
    saved = pickle.dumps(env)
    (tmp_path / "bot.py").unlink()
    code = "import pickle, sys; env = pickle.load(sys.stdin.buffer); print([env.step(0)[1] for _ in range(10)])"
    there = subprocess.run([sys.executable, "-c", code], input=saved, capture_output=True, check=True, cwd=tmp_path)
    assert there.stdout.decode().strip() == str([env.step(0)[1] for _ in range(10)])


def test_the_seed_decides_the_rivals_global_chance_and_leaves_the_callers_alone():
    def rival(view):
        return "hit" if random.random() + np.random.random() < 1 else "stand"

    played, before = [], (random.getstate(), np.random.get_state()[1:3])
    for _ in range(2):
        env = gymnasium.make(ID, rivals=[rival])
        env.reset(seed=6)
        played.append(play_on(env, 40))
    assert played[0] == played[1]
    np.testing.assert_equal((random.getstate(), np.random.get_state()[1:3]), before)
