"""Faults are kept in English and shown in the reader's language, and a bot may answer in Spanish or Italian."""

import ast
import json
import string

import pytest

import arena
from arena.game.moves import IllegalAnswer, read_move
from arena.language import ENGLISH, retell, speaking
from arena.league.report.wording import public_reason
from arena.league.schedule.disqualification import Conduct
from arena.runner.bot import Conditions, Fault, SeatRecord
from arena.runner.manifest import BadManifest, read_manifest
from arena.runner.snapshot import take_snapshot
from arena.runner.wording import fault_text
from tests.made_up import MADE_UP, unmarked
from tests.runner.matches import match
from tests.support import PYTHON, ROOT

KEEPERS = (
    "runner/**/*.py",
    "game/moves.py",
    "game/protocol.py",
    "league/schedule/disqualification.py",
    "league/relabel.py",
    "coach/check.py",
    "classroom/files.py",
    "classroom/handin.py",
    "classroom/notebooks.py",
)


def kept_sentences():
    for file in (file for pattern in KEEPERS for file in (ROOT / "arena").glob(pattern)):
        for node in ast.walk(ast.parse(file.read_text("utf-8"))):
            if isinstance(node, ast.Call) and getattr(node.func, "id", "") in ("tr_kept", "trn_kept", "tr_later"):
                yield from (each.value for each in node.args[:2] if isinstance(each, ast.Constant))


@pytest.mark.quick
def test_every_kept_sentence_is_retold_whole_also_inside_a_reason():
    """`retell` passes over a sentence with too few letters of its own, and nothing else would show that."""
    sentences, left = list(kept_sentences()), {}
    for sentence in sentences:
        kept = sentence.format(**{name: 7 for _, name, _, _ in string.Formatter().parse(sentence) if name})
        with speaking(MADE_UP):
            if words := unmarked(retell(kept) + " " + retell(f"cannot start: {kept}")):
                left[kept] = words
    assert len(sentences) > 140 and not left


@pytest.mark.quick
@pytest.mark.parametrize(
    ("kept", "language", "shown"),
    [
        (
            "3 crashes in one match: the bot exited with status 3: a.py, line 5: SystemExit: 3",
            "es",
            "3 cierres inesperados en un encuentro: el bot ha terminado con el código de salida 3: "
            "a.py, línea 5: SystemExit: 3",
        ),
        (
            "cannot start: no answer within start_seconds (0.5 s). It does not read its standard input.",
            "it",
            "non si avvia: nessuna risposta entro start_seconds (0,5 s). Non legge il suo standard input.",
        ),
        (
            "cannot start: a.py defines no play(view), and no class Bot with that method. Should pley be called play?",
            "es",
            "no arranca: a.py no define play(view), ni una clase Bot con ese método. ¿No debería pley llamarse play?",
        ),
    ],
)
def test_a_reason_is_retold_around_what_the_bot_said(kept, language, shown):
    with speaking(language):
        assert retell(kept) == shown


@pytest.mark.quick
def test_what_is_kept_is_english_in_every_language():
    with speaking("es"):
        with pytest.raises(IllegalAnswer) as illegal:
            read_move(None)
        with pytest.raises(BadManifest) as bad:
            read_manifest(b"comand: x")
        faults = [Fault("illegal", str(illegal.value))]
        seat = SeatRecord("a", decisions=12_000, fault_counts={"illegal": 1200}, first_faults=faults)
        reason = Conduct.of(seat).disqualification("a", "v", Conditions()).reason
        assert retell(reason) == (
            "1.200 fallos en 12.000 decisiones, más de lo que permite fault_share (0,05). El primero fue una respuesta "
            'no válida: play ha devuelto None. Devuelve "hit" (carta) o "stand" (me planto). '
            "¿Terminan en un return todos los caminos de la función?"
        )
        assert retell(str(bad.value)) == "bot.yaml, línea 1: no existe la clave 'comand'. ¿Querías decir 'command'?"
    assert str(bad.value) == "bot.yaml, line 1: unknown key 'comand'. Did you mean 'command'?"
    assert reason.startswith("1,200 faults in 12,000 decisions") and public_reason(reason) == "too many faults"


@pytest.mark.quick
@pytest.mark.parametrize(
    "given", [{"is_bank": True}, {"rivals": ["? 2s"]}, {"game": "points"}, {"game": "points", "is_extra_play": True}]
)
def test_a_faults_situation_is_worded_from_its_stored_line(given):
    line = "play: " + repr(arena.situation("4s Jc", **given)).removeprefix("<View: ").removesuffix(">")
    fault = Fault("crash", "the bot closed its socket", situation=line)
    with speaking(ENGLISH):
        assert fault_text(fault) == f"crash: the bot closed its socket\nsituation: {line}"
    with speaking("it"):
        assert "ha in mano 4s Jc (totale 4,5)" in fault_text(fault)
    with speaking(MADE_UP):
        assert unmarked(fault_text(fault), "play", "Jc") == []


# A bot's own words

FUNCTION = "def play(view):\n    return {hit!r} if view.total < 5 else {stand!r}\n"
CLASS = "class Bot:\n    def play(self, view):\n        return {hit!r} if view.total < 5 else {stand!r}\n"
BATCH = "def play_batch(views):\n    return [{hit!r} if view.total < 5 else {stand!r} for view in views]\n"
PROGRAM = """import json, sys
sys.stdin.readline()
print('{{"protocol": 1}}', flush=True)
for request in map(json.loads, sys.stdin):
    answers = [{hit!r} if view["total"] < 5 else {stand!r} for view in request["views"]]
    print(json.dumps({{"id": request["id"], "answers": answers}}), flush=True)
"""


@pytest.mark.quick
def test_the_words_of_the_table_are_moves():
    assert {read_move(word) for word in ("carta", " OTRA\n", "Hit")} == {"hit"}
    assert {read_move(word) for word in ("Sto", "basta ", "me planto", " ME \u00a0Planto")} == {"stand"}
    for word in ("planto", "cartas", "me", ""):
        with pytest.raises(IllegalAnswer):
            read_move(word)


def test_every_kind_of_bot_may_answer_in_them(club):
    club.write("program/main.py", PROGRAM.format(hit="Carta", stand="me  planto"))
    bots = [
        club.write("english.py", FUNCTION.format(hit="hit", stand="stand")),
        club.write("function.py", FUNCTION.format(hit="carta", stand="sto")),
        club.write("class.py", CLASS.format(hit="OTRA", stand="Me planto")),
        club.write("batch.py", BATCH.format(hit="otra", stand="basta")),
        club.write("program/bot.yaml", f"command: [{PYTHON}, main.py]").parent,
    ]
    records = [match(take_snapshot(bot), deals=20, rounds=2) for bot in bots]
    assert [record.seats[0].faults for record in records] == [0] * 5
    assert len({record.transcript for record in records}) == 1


@pytest.mark.quick
def test_so_may_a_rival_in_training():
    import gymnasium

    def rewards(hit, stand):
        env = gymnasium.make(
            "arena.env:SevenAndAHalf-v0", game="points", rivals=[lambda view: hit if view.total < 5 else stand]
        )
        env.reset(seed=1)
        found, is_over = [], False
        while not is_over:
            _, reward, is_over, _, _ = env.step(0)
            found.append(reward)
        return found

    assert rewards("carta", "me planto") == rewards("hit", "stand") != rewards("sto", "sto")


@pytest.mark.parametrize("portable", ["0", "1"])
def test_a_bots_process_is_english_and_loads_no_catalogue(club, portable):
    bot = """
        import sys, arena
        try:
            arena.make_rules("bank", mata="any")
        except Exception as error:
            loaded = sorted(name for name in sys.modules if name.startswith(("babel", "arena.catalogue")))
            raise RuntimeError(f"{loaded} {error}") from None
    """
    env = {"LANG": "es_ES.UTF-8", "LANGUAGE": "es", "ARENA_LANG": "es", "ARENA_PORTABLE": portable}
    done = club.arena("--lang", "es", "check", club.write("bot.py", bot), "--format", "json", status=1, env=env)
    message = json.loads(done.stdout)["steps"][0]["fault"]["message"]
    assert "RuntimeError: [] " in message and "Did you mean 'matta'?" in message
    assert "bot no supera la comprobación." in done.stderr
