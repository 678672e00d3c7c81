"""The table's server: whole games, what a seat is sent, rivals, guests and limits."""

import json
import re
import subprocess
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import httpx
import psutil
import pytest

from arena.game.rules.cards import CODES
from arena.game.wording import card_name
from tests.support import wait_until
from tests.web.sites import BROKEN, PASSWORD, SECRET, Visitor, enter_unchecked, hidden_fields, stands

QUICK = {"rounds": "5", "bank_stands_at": "5"}
"""A bank that has no choice needs no solving."""
HANGS = "def play(view):\n    while True:\n        pass\n"
CRASHES = f"import os\n\n\ndef play(view):\n    print('{SECRET}', flush=True)\n    os._exit(3)\n"
COUNTS_ROUNDS = """class Bot:
    rounds = 0

    def round_over(self, view):
        self.rounds += 1

    def bet(self, view):
        return 10 + self.rounds

    def play(self, view):
        return "stand"
"""


@pytest.fixture(autouse=True)
def same_cards_and_no_table_left(monkeypatch):
    from arena.web.table import tables

    monkeypatch.setattr("arena.web.table.views.new_seed", lambda: "564738291029384756")
    yield
    tables.drop_tables()
    wait_until(lambda: not any(table.live.is_running for table in (*tables._open.values(), *tables._leaving)))
    tables._open.clear()


class Game:
    """As the page plays it. `replies` has every state that it was sent."""

    def __init__(self, visitor, **form):
        self.visitor, self.replies = visitor, []
        response = visitor.client.post("/play/", form)
        assert response.status_code == 303, response.content
        self.url = response.url
        self.look(after=0)

    @property
    def row(self):
        from arena.web.models import TableGame

        return TableGame.objects.get(pk=self.url.split("/")[-2])

    def look(self, **query):
        return self._settled(self.visitor.get(self.url + "state", **query))

    def usual_answer(self):
        ask = self.now["ask"]
        return ask["min"] if ask["kind"] == "bet" else "hit" if ask["bust_chance"] < 0.45 else "stand"

    def move(self, answer=None, status=200):
        form = {"turn": self.now["turn"], "answer": answer or self.usual_answer()}
        return self._settled(self.visitor.post(self.url + "move", status, **form))

    def finish(self):
        while not self.now["over"]:
            self.move()
        return self

    def review(self):
        return wait_until(lambda: "data-live=" not in (page := self.visitor.get(self.url + "review")) and page)

    def _settled(self, text):
        self.replies.append(now := json.loads(text))
        if now.get("waiting"):
            return self.look(after=now["next"])
        self.now = now if "turn" in now else self.now
        return now


def true_rounds(row):
    """Every card, from the seed and the answers alone."""
    from arena.coach.table.game import LiveGame
    from arena.league.replay.stored import game_events

    record = LiveGame(row.variant, row.seed, row.answers, [None] * (row.variant.rules.seats - 1)).moment(60).record
    return game_events(row.variant.rules, [(record, 0)])[0]


def secrets_by_step(rounds):
    """For each step, the face-down cards of the rivals just after it."""
    for played in rounds:
        down, events = {}, [event for event in played.events if event.kind not in ("draws_lot", "decides")]
        for event in events:
            if event.kind in ("showdown", "starts_extra_play"):
                down = {}
            elif event.cards and event.is_face_up:
                down.pop(event.seat, None)
            elif event.cards and event.seat:
                down[event.seat] = event.cards[0]
            yield dict(down)


@pytest.mark.parametrize(
    "form",
    [
        QUICK | {"players": "3", "bet_after_first_card": "true", "show_exact": "true", "deck": "french"},
        {"game": "points", "seats": "4", "deals": "2"},
    ],
)
def test_a_whole_game_shows_no_hidden_card_no_seed_and_nothing_of_a_rival(site, form):
    ana, ben = site.member("ana"), site.member("ben")
    enter_unchecked(
        site, ben, f'def play(view):\n    print("{SECRET}")\n    return "hit" if view.total < 4.5 else 1 / 0\n'
    )
    site.set(class_at_table=True)
    game = Game(ana, **form, rival=[f"bot:{ben.account.entrant_id}"])
    hints = []
    while not game.now["over"]:
        if game.now["turn"] < 6:
            hints.append(wait_until(lambda: not (h := json.loads(ana.get(game.url + "hint")))["pending"] and h))
        game.move()
    row, rules = game.row, game.row.variant.rules
    rounds = true_rounds(row)
    hidden, steps = list(secrets_by_step(rounds)), [step for reply in game.replies for step in reply["steps"]]
    assert [step["n"] for step in steps] == list(range(len(hidden))) and any(hidden)
    seen = [(step["n"], step["state"], step["text"]) for step in steps]
    for number, state, text in [*seen, *((reply["next"] - 1, reply["state"], "") for reply in game.replies)]:
        for seat, card in hidden[number].items():
            hand = state["seats"][seat]["hands"][-1]
            assert hand["cards"][0] is None and not hand["total"] and hand["status"] in ("", "stood")
            assert card_name(card, rules) not in text
            assert len(state["seats"][seat]["hands"]) > 1 or f'"{card}"' not in json.dumps(state)
        if hidden[number].get(steps[number]["seat"]) and steps[number]["kind"] in ("card", "status"):
            assert not re.search(r": |bust|stands on|7½|reale", text)
    for reply in game.replies:
        rest = json.dumps({key: reply[key] for key in reply if key not in ("steps", "state")})
        assert not any(f'"{code}"' in rest for code in CODES)
    review = game.review()
    everything = json.dumps([game.replies, hints]) + review + ana.get(game.url) + ana.get("/play/")
    assert not any(secret in everything for secret in (row.seed, SECRET, "ZeroDivision", "def play"))
    assert any("ben has made a faulty move" in note for note in game.now["notes"])
    assert game.now["sheet"] == [{"number": each.number, "scores": each.scores} for each in rounds]
    assert game.now["over"]["results"] == [score - rules.starting_score for score in rounds[-1].scores]
    assert 0 in {each.dealer for each in rounds} and "Luck was" in review
    assert {hint["move"] for hint in hints} & {"hit", "stand"}


def test_a_double_tap_plays_once_and_a_game_that_is_set_aside_goes_on(site):
    from arena.web.table.tables import drop_tables

    ana = site.member("ana")
    enter_unchecked(site, ana, COUNTS_ROUNDS)
    form = QUICK | {"token": "t", "rival": f"bot:{ana.account.entrant_id}"}
    game = Game(ana, **form)
    assert Game(ana, **form).url == game.url
    for wrong in ("9", "101", "10.5", "maybe", "²"):
        assert "error" in game.move(wrong, 400)
    move = {"turn": 0, "answer": game.usual_answer()}
    with ThreadPoolExecutor(3) as threads:
        tabs = [Visitor(ana.account) for _ in range(3)]
        statuses = threads.map(lambda tab: tab.client.post(game.url + "move", move).status_code, tabs)
    assert sorted(statuses) == [200, 409, 409] and game.look()["turn"] == 1
    while not game.now["over"]:
        before = game.look(after=0)
        drop_tables()
        assert game.look(after=0)["state"] == before["state"] and game.now["ask"] == before["ask"]
        game.move()
    bets = {each.number: each.bets[1] for each in true_rounds(game.row) if each.dealer == 0}
    assert bets == {number: 9 + number for number in bets}, "The bot remembers the rounds before each restart."
    assert Game(ana, again=game.row.key).now["names"] == ["You", "ana"]
    site.member("ben").get(game.url + "state", 404)


@pytest.mark.parametrize("source", [HANGS, CRASHES, f"raise SystemExit('{SECRET}')"])
def test_a_bot_that_hangs_or_crashes_is_played_for(site, source):
    site.read_league(limits={"move_seconds": 0.3})
    enter_unchecked(site, ana := site.member("ana"), source)
    game = Game(ana, game="points", deals="3", rival=f"bot:{ana.account.entrant_id}").finish()
    assert game.now["notes"] == ["ana has stopped answering. The referee stands and bets the least for it."]
    assert game.row.answers.count("out") == 1 and SECRET not in json.dumps(game.replies)


def test_a_rivals_fault_is_told_only_when_its_round_is_settled():
    """Whoever is asked again after a card is not bust, and in the points game that is hidden."""
    from arena.coach.table.game import LiveGame
    from arena.game.rules.options import make_rules
    from arena.league.model import Variant

    def moment(*answers):
        live = LiveGame(Variant("", make_rules("points", seats=2, extra_play="none")), "3", answers, [None])
        try:
            return live.moment(60)
        finally:
            live.drop()

    for given, told in (("fault", "faulty"), ("out", "out")):
        during, after = moment("hit", given), moment("hit", given, "stand")
        assert during.asked and not during.sheet and len(during.steps[-1].state["seats"][1]["hands"][0]["cards"]) == 2
        assert (getattr(during, told), getattr(after, told)) == (set(), {1})


def test_entrants_bots_leave_an_open_table_when_a_closing_run_is_tried_again(site):
    from arena.web.contest import queue
    from arena.web.table import tables

    enter_unchecked(site, ana := site.member("ana"), stands(5))
    site.organiser().post("/organiser/closing/")
    closing = site.assignment.jobs.filter(kind="closing")
    closing.update(state="failed", finished=closing.get().not_before)
    game = Game(ana, **QUICK, rival=f"bot:{ana.account.entrant_id}")
    queue.retry(closing.get())
    assert tables._open[game.row.key].live.is_dropped
    assert "closing run" in ana.get(game.url + "state", 503)


def test_who_is_on_offer_and_what_a_deletion_leaves(site):
    from arena.web.contest.deletion import delete_person
    from arena.web.models import TableGame

    ana, ben, teacher = site.member("ana"), site.member("Benedetta"), site.organiser()
    enter_unchecked(site, ben, stands(5))
    form = QUICK | {"rival": f"bot:{ben.account.entrant_id}"}

    def is_offered():
        assert "Benedetta" in ben.get("/play/")
        is_listed = "Benedetta" in ana.get("/play/").partition('id="setup"')[2]
        assert ana.client.post("/play/", form).status_code == (303 if is_listed else 400)
        return is_listed

    assert not is_offered()
    site.set(class_at_table=True, audience="organisers")
    assert not is_offered()
    site.set(audience="members")
    teacher.post("/organiser/freeze/", on="1")
    assert not is_offered()
    teacher.post("/organiser/freeze/")
    assert is_offered()
    game, own = Game(ana, **form), Game(ben, **QUICK)
    teacher.post("/organiser/closing/")
    assert "closing run" in ana.get(game.url + "state", 503) and own.move()["turn"] == 1
    site.assignment.runs.filter(kind="closing").delete()
    site.assignment.jobs.all().delete()
    delete_person(ben.account)
    assert set(TableGame.objects.values_list("account", flat=True)) == {ana.account.pk}
    assert game.look(after=0)["names"] == ["You", "deleted entrant"]
    assert "Benedetta" not in json.dumps(game.finish().look(after=0)) + ana.get("/play/")


def test_choices(site):
    ana = site.member("ana")
    rules = Game(ana, game="points", seats="3", deals="1", chips="7", deck="italian").now["rules"]
    assert (rules["seats"], rules["rounds"], rules["deck"]) == (3, 3, "italian")
    assert Game(ana, rival=["house:low", "", "house:low"]).now["names"] == ["You", "low", "low #2"]
    assert "rounds must be one of 5, 10, 20" in ana.post("/play/", 400, rounds="10000")
    assert "room for 1 rival" in ana.post("/play/", 400, players="1", rival=["house:low", "house:fair"])
    assert "not on offer" in ana.post("/play/", 400, rival="house:../x")


def test_guests_come_by_the_organisers_code_and_may_join(site):
    from arena.web.models import Contest

    teacher, ana, guest = site.organiser(), site.member("ana"), Visitor()
    assert "/guest/" not in teacher.get("/ladder/projector/")
    guest.get("/guest/-/", 403)
    link = re.search(r"/guest/[\w-]+/", teacher.post("/organiser/guests/?next=/ladder/projector/", on="1"))[0]
    site.set(audience="anyone")
    assert link not in ana.get("/ladder/projector/") + guest.get("/ladder/projector/")
    site.set(audience="members")
    (other := Visitor()).get(link)
    assert "Play the computer" in guest.get(link)
    game = Game(guest, **QUICK)
    other.get(game.url + "state", 404)
    assert all(guest.client.get(page).url.startswith("/login/") for page in ("/ladder/", "/bot/", "/queue/"))
    guest.post("/join/", 403, code="-", name="gus", password=PASSWORD)
    teacher.post("/organiser/join-code/", on="1")
    assert Contest.objects.get().join_code not in guest.get("/join/")
    assert game.url in guest.post("/join/?next=/play/", name="gus", password=PASSWORD)
    left = Game(other, **QUICK)
    teacher.post("/organiser/guests/")
    other.get(left.url + "state", 403)
    teacher.post("/organiser/guests/", on="1")
    other.get(link, 403)
    other.get(left.url + "state", 403)
    assert game.move()["turn"] == 1


def test_limits(site, monkeypatch):
    from django.utils import timezone

    from arena.web.models import TableGame
    from arena.web.table import tables, views

    monkeypatch.setattr(tables, "MOST_TABLES", 2)
    ana, ben, cleo = map(site.member, ("ana", "ben", "cleo"))
    first, second = Game(ana, **QUICK), Game(ben, **QUICK)
    assert "All the tables are taken" in cleo.post("/play/", 503) and TableGame.objects.count() == 2
    monkeypatch.setattr(tables, "RESTING_SECONDS", 0)
    TableGame.objects.filter(account=ben.account).update(played=timezone.now() - timedelta(days=31))
    Game(cleo, **QUICK)
    ben.get(second.url + "state", 404)
    assert first.move()["turn"] == 1
    monkeypatch.setattr(views, "REQUESTS_A_MINUTE", 1)
    refusal = ana.client.get(first.url + "state")
    assert (refusal.status_code, refusal["Retry-After"]) == (429, "10") and "too fast" in refusal.json()["error"]


def test_guests_cannot_keep_members_from_the_tables(site, monkeypatch):
    def new_guest():
        (guest := Visitor()).get("/guest/AAAAA-BBBBB/")
        return guest

    monkeypatch.setattr("arena.web.table.tables.MOST_TABLES", 2)
    site.set(guest_code="AAAAA-BBBBB")
    first, second = Game(new_guest(), **QUICK), Game(new_guest(), **QUICK)
    new_guest().post("/play/", 503)
    game = Game(site.member("ana"), **QUICK)
    assert "All the tables are taken" in first.move(status=503)["error"]
    assert second.move()["turn"] == game.move()["turn"] == 1


def test_an_idle_table_ends_its_processes(site, monkeypatch):
    def processes():
        return set(psutil.Process().children(recursive=True))

    enter_unchecked(site, ana := site.member("ana"), BROKEN)
    before = processes()
    game = Game(ana, game="points", rival=f"bot:{ana.account.entrant_id}")
    while not game.now["notes"]:
        game.move()
    assert processes() - before
    monkeypatch.setattr("arena.coach.table.game.IDLE_SECONDS", 0.5)
    turn = game.move()["turn"]
    wait_until(lambda: not processes() - before)
    assert game.move()["turn"] == turn + 1


def test_on_ones_own_machine_a_game_outlives_the_command(club):
    club.write("mine.py", stands(5))

    def start(port):
        command = ("play", "mine.py", "bold", "--variant", "siete-y-medio", "--browser", "--port", port)
        process = club.start(*command, stdout=subprocess.PIPE, text=True)
        return process, re.search(r"http://127\.0\.0\.1:(\d+)", process.stdout.readline())

    def settled():
        return wait_until(lambda: (now := client.get(game + "state").json())["ask"] and now)

    process, address = start(0)
    try:
        with httpx.Client(base_url=address[0], verify=False, timeout=60) as client:
            form = hidden_fields(client.get("/", follow_redirects=True).text)
            assert client.get("/play/", headers={"Host": "elsewhere.example"}).status_code == 400
            assert client.post("/play/").status_code == 403 and client.get("/login/").status_code == 404
            assert client.post("/play/", data=form, headers={"Origin": "http://elsewhere.example"}).status_code == 403
            game = client.post("/play/", data=form).headers["Location"]
            assert (settled()["names"], settled()["rules"]["game"]) == (["You", "mine", "bold"], "points")
            move = form | {"turn": 0, "answer": "stand"}
            client.post(game + "move", data=move).raise_for_status()
            before = settled()
            process.kill()
            process.communicate()
            process, _ = start(address[1])
            assert client.post(game + "move", data=move).status_code == 409 and settled() == before
    finally:
        process.kill()
        process.communicate()
    assert not (club.folder / "site").exists()
