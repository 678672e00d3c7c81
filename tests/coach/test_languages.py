"""What the coach prints in each language. A result is worked out once, and worded for every reader."""

import pickle
from itertools import product

import msgspec
import pytest

import arena
from arena.coach.analyze.mistake import Circumstance, Mistake, better_text, did_text, situation_text
from arena.coach.analyze.result import Figures, Rival
from arena.coach.duel import Disqualified, render_duel
from arena.game.solver.hint import BetHint, Hint, hint
from arena.language import ENGLISH, retell, speaking
from tests.made_up import MADE_UP, unmarked, unmarked_on
from tests.support import BANK, POINTS, Club, stands_at

CARDS = [rank + suit for rank in "JNQK" for suit in "dcsb"]
CODE = [
    *["--mistakes", "--samples", "--rule", "seats=2", "rounds=100", "bank_stands_at", "bet_after_first_card", "true"],
    *["ZeroDivisionError", "division by zero", "play", "shaky", "steady", "at-4", "stand_at", "cut", *CARDS],
]
LENIENT = {"fault_share": 1}


def shaky(view):
    return 1 / 0 if view.total == 2 else "hit" if view.total < view.params.get("cut", 6) else "stand"


def steady(view):
    return "hit" if view.total < 3 else "stand"


def broken(view):
    return True


def words(result):
    return " ".join(str(result).split())


def mistake(role="bank", move="stand", better_move="hit", share=1.0, **when):
    costs = {"cost": 0.1, "cost_per_game": 0.1, "cost_per_100_rounds": None}
    return Mistake(
        role=role, when=Circumstance(**when), move=move, better_move=better_move, share=share, cards=[], **costs
    )


def told(found):
    return f"{situation_text(found)} {did_text(found)} {better_text(found)}"


def refusal_of(call):
    with pytest.raises(arena.ArenaError) as refusal:
        call()
    return str(refusal.value)


def work_out(run):
    points = {"config": {"variants": {"v": {**POINTS, "rounds": 2}}, "limits": LENIENT}}
    return {
        "analysis": arena.analyze(shaky, samples=0, **points),
        "duel": arena.duel(shaky, steady, deals=20, seed=1, **points),
        "sweep": arena.sweep(shaky, "cut=4.5,7,x", against=steady, deals=20, seed=1, **points),
        "review": arena.review(run.stored.games(variant="v", faults=True)[0]["game_id"], run=run.stored),
        "solve": arena.solve(variant=POINTS | {"rounds": 2}),
    }


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    club = Club(tmp_path_factory.mktemp("languages"))
    bot = club.write("shaky.py", "def play(view):\n    return 1 / 0 if view.total == 2 else 'stand'\n")
    return club.league([bot, stands_at(4)], {"v": {**POINTS, "rounds": 4}}, deals=3, limits=LENIENT)


@pytest.fixture(scope="module")
def results(run):
    """Those that would take long are made from the others."""
    found, change = work_out(run), msgspec.structs.replace
    fixed_bank = {**BANK, "bank_stands_at": 5, "rounds": 2}
    bank = arena.analyze(steady, config={"variants": {"v": fixed_bank}}, samples=0)
    free_bank = arena.solve(config={"variants": {"v": BANK}})
    faults = {"faults": 1, "first_faults": found["analysis"].first_faults}
    rival = Rival(bot="shaky", randomises=True, depends_on=["round", "memory"], best_reply=free_bank.charts, **faults)
    rough = dict.fromkeys(Figures.__struct_fields__, -0.1234) | {"lead_in_wins": None, "win_chance": None}
    by_wins = {"unit": "wins", "value": None, "games": 2000, "win_chance": 0.4, "best_win_chance": 0.55}
    bets = [
        change(each, did=100, better=10, cost=0.125, error=0.01, cards=["Jc"] * 9) for each in found["review"].decisions
    ]
    return found | {
        "bank": bank,
        "rival": change(bank, **rough, against=rival, lead_deals=1000, errors=Figures(**dict.fromkeys(rough, 0.1))),
        "wins": change(bank, **by_wins),
        "wins against": change(bank, **by_wins, against=rival, lead_in_wins=-0.2, mistakes=[]),
        "rough review": change(found["review"], unit="wins", is_exact=False, has_unmarked_faults=True, decisions=bets),
        "close": change(found["duel"], verdict="close", low=None),
        "undecided": change(found["duel"], verdict="undecided"),
        "free bank": free_bank,
        "bets": arena.solve(config={"variants": {"v": fixed_bank}}, rule="bet_after_first_card=true"),
        "to win": arena.solve(config={"variants": {"v": fixed_bank}}, rule="rank_by=wins"),
        "unsolved": arena.solve(config={"variants": {"v": BANK | {"rank_by": "wins", "seats": 3, "rounds": 101}}}),
    }


def test_every_text_and_notebook_table_is_marked(results):
    for name, result in results.items():
        own = [getattr(result, key, "") for key in ("game_id", "variant")]
        own += ["TypeError", "'<' not supported between instances of 'float' and 'str'", *CODE]
        with speaking(MADE_UP):
            assert unmarked(words(result), *filter(None, own)) == [], name
            assert unmarked_on(result._repr_html_(), *filter(None, own)) == [], name


@pytest.mark.parametrize("language", ["en", "es", "it"])
def test_every_text_fits_a_terminal(results, language):
    with speaking(language):
        assert [line for result in results.values() for line in str(result).split("\n") if len(line) > 80] == []


def test_the_json_is_the_same_in_every_language(run, results):
    with speaking("es"):
        assert {name: each.to_dict() for name, each in work_out(run).items()} == {
            name: results[name].to_dict() for name in ("analysis", "duel", "sweep", "review", "solve")
        }
        assert mistake(totals=(4, 5), lead=(20, None)).situation == "on 4 to 5, when ahead by 20 or more"


def test_a_stored_analysis_is_worded_for_its_reader(results):
    stored = msgspec.json.encode(results["bank"])
    with speaking("es"):
        text = words(msgspec.json.decode(stored, type=arena.AnalysisResult))
    assert "Como jugador, el bot tiene 7 con el comodín. El bot se planta. Mejor: pedir carta." in text
    assert "-8,46%" in text and "fichas por partida" in text


def test_a_chart_has_the_letters_of_its_key(results):
    for language, row, key in [
        ("es", "C C C C C C C P P P P P P P", "C: pedir carta. P: plantarse."),
        ("it", "C C C C C C C S S S S S S S", "C: chiedere carta. S: stare."),
    ]:
        with speaking(language):
            text = words(results["solve"])
        assert row in text and key in text and "5,187924" in text


@pytest.mark.parametrize(
    ("language", "found", "text"),
    [
        (
            "en",
            mistake(totals=(4, 5.5), rival_shows=(3, 3), lead=(-99, -40), rounds=(9, 9), share=0.4),
            "As the bank, the bot has between 4 and 5½. It is behind by 40 to 99. The rival's face-up cards add up "
            "to 3. The game is in round 9. The bot stands 40% of the time. Better: hit.",
        ),
        (
            "es",
            mistake("player", 1500, 10, totals=(0.5, 0.5), lead=(1, None)),
            "Como jugador, el bot va a apostar. Su carta tapada es una figura. Va ganando. "
            "El bot apuesta 1.500. Mejor: apostar 10.",
        ),
        (
            "it",
            mistake("extra_play", "hit", "stand", totals=(6, 6), lead=(None, -2.5)),
            "In una giocata extra, il bot ha 6. È in svantaggio di almeno 2½. Il bot chiede carta. Meglio stare.",
        ),
    ],
)
def test_a_mistake_is_told_from_its_facts(language, found, text):
    with speaking(language):
        assert told(found) == text


def test_mistakes_that_differ_are_told_apart_in_marked_words():
    leads = [
        (0, 0),
        (0, None),
        (None, 0),
        (1, None),
        (None, -1),
        (5, None),
        (None, -5),
        (2, 5),
        (-5, -2),
        (2, 2),
        (-2, -2),
    ]
    hands = [{"totals": (4, 4)}, {"totals": (4, 5)}, {"has_matta": True}]
    mistakes = [
        *(mistake(role, **hand) for role, hand in product(["player", "bank", "round", "extra_play"], hands)),
        *(mistake("player", 10, 20, **hand) for hand in [{}, *hands]),
        *(mistake("player", face_down=card) for card in (0.5, 1.0, 2.0)),
        *(mistake(lead=lead) for lead in leads),
        *(mistake(rival_shows=shows) for shows in ("matta", "exact", "to_play", (0, 0), (1, 1), (0, 2))),
        *(mistake(bet_level=level, rounds=rounds) for level, rounds in product(["low", "high"], [(1, 1), (1, 2)])),
        *(mistake(move=move, share=share) for move, share in product(["hit", "stand"], [0.5, 1])),
    ]
    for language in ("en", "es", "it", MADE_UP):
        with speaking(language):
            texts = set(map(told, mistakes))
        assert len(texts) == len(mistakes)
    assert unmarked(" ".join(texts)) == []


def test_a_hint_from_another_process_is_worded_for_its_reader():
    sent = pickle.dumps(hint(arena.situation("7c", game="points", extra_play="none")))
    with speaking("es"):
        assert pickle.loads(sent).text == "Plántate: si pides carta, haces 3,08 puntos de media; si te plantas, 7,00."
    hints = [Hint("hit", 0.6, 0, 0, "bets"), Hint("hit", 1, 0, 0, "wins"), BetHint(10, 0.5, 0.5, 0.5)]
    with speaking(MADE_UP):
        assert unmarked(" ".join(each.text for each in hints)) == []


def test_a_second_opinion_is_marked(run):
    game_id = run.stored.games(variant="v", faults=True)[0]["game_id"]
    with speaking(MADE_UP):
        text = words(run.stored.replay(game_id, seat="at-4", ask=run.club.folder / "shaky.py"))
    assert unmarked(text, game_id, "hit", "stand", "view.rng", "shaky.py", *CODE) == []


def test_refusals_are_marked_and_a_stored_one_can_be_retold(results):
    refused = [
        *(lambda given=given: arena.sweep(steady, given, against=steady) for given in ("4", "a=", "a=1:", "a=2:1")),
        lambda: arena.sweep(steady, "a=1", against=steady, plot="1"),
        lambda: arena.duel(steady, steady, deals=1, max_deals=1),
        lambda: arena.analyze(shaky, config={"variants": {"v": POINTS}}),
        lambda: results["unsolved"].policy(arena.situation("4c")),
    ]
    with speaking(MADE_UP):
        texts = [refusal_of(call) for call in refused]
        texts += [str(Disqualified("shaky", "")), render_duel(results["undecided"], was_interrupted=True)]
    assert unmarked(" ".join(texts), *CODE) == []
    with speaking(ENGLISH):
        stored = refusal_of(lambda: arena.analyze(broken, config={"variants": {"v": POINTS}}))
    with speaking("es"):
        assert retell(stored).startswith("No se puede analizar broken: ") and "El primer fallo: " in retell(stored)
