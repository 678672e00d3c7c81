"""The table's pages, and the JSON by which a game is played. They show a seat nothing but its own view."""

import itertools
import logging
import secrets
from collections.abc import Callable
from concurrent.futures import Future, wait
from contextlib import suppress
from functools import wraps
from http import HTTPStatus
from typing import Any, TypeVar

import msgspec
from django.conf import settings
from django.core.cache import cache
from django.db.models import QuerySet
from django.http import Http404, HttpResponse, HttpResponseRedirect
from django.shortcuts import redirect
from django.urls import reverse
from django.utils.crypto import salted_hmac
from msgspec import structs

from arena.coach.play import names_apart, who_wins
from arena.coach.table.advice import costliest, summary
from arena.coach.table.game import PERSON, Moment, StaleMove, view_of
from arena.coach.table.steps import Json
from arena.errors import UsageError
from arena.game.wording import amount_text, rule_sentences
from arena.language import tr, tr_later, trc
from arena.league.config.file import new_seed
from arena.league.match import MatchRecord, unpack_results
from arena.league.report.viewer import ShownGame, viewer
from arena.league.report.wording import page_text
from arena.league.schedule.matches import derive
from arena.runner.bot import SeatRecord
from arena.web.accounts import access
from arena.web.accounts.access import SiteRequest
from arena.web.denial import Denial
from arena.web.models import TableGame, house_league
from arena.web.table import solvers
from arena.web.table.choices import Offer
from arena.web.table.tables import Table, at_table, start_game
from arena.web.templating import show
from arena.web.turns import end_turn

REQUESTS_A_MINUTE, GAMES_A_MINUTE = 600, 20
"""For one person."""
GUESTS_GAMES_A_MINUTE = 200
"""For all guests together, since a guest can become another."""
_T = TypeVar("_T")
_MOVE_SECONDS, _LOOK_SECONDS, _SOLVER_SECONDS = 0.2, 0.1, 0.4
"""How long a request waits for one bot, or for the solver. After that, the page is told to ask again."""
_NO_GAME = tr_later("There is no such game, or it is not yours. Games are kept for 30 days.")
_games_begun = itertools.count()
_log = logging.getLogger(__name__)


# The pages


def table(request: SiteRequest) -> HttpResponse:
    offer, problem, status = Offer(request), "", HTTPStatus.OK
    rivals = [value for value in request.POST.getlist("rival") if value]
    if request.method == "POST":
        try:
            key = _start(request, offer, rivals)
            return HttpResponseRedirect(reverse("table_game", args=[key]), status=HTTPStatus.SEE_OTHER)
        except Denial as denial:
            problem, status = str(denial), denial.status
    games = [
        {
            "url": reverse("table_game", args=[game.key]),
            "leave": reverse("table_leave", args=[game.key]),
            "game": game.rules["game"],
            "round": game.round,
            "rounds": game.rules["rounds"],
            "is_over": game.is_over,
            "names": _names(game),
        }
        for game in _own_games(request).defer("answers")
    ]
    chosen = offer.chosen(request.POST, rivals)
    return _page(request, "table_lobby.html", status, games=games, offer=offer, chosen=chosen, problem=problem)


def table_game(request: SiteRequest, key: str) -> HttpResponse:
    rules = _own_game(request, key).variant.rules
    return _page(request, "table_game.html", key=key, urls=_urls(key), rules=rules, rule_lines=rule_sentences(rules))


def table_review(request: SiteRequest, key: str) -> HttpResponse:
    game = _own_game(request, key)
    if not game.is_over:
        return redirect("table_game", key)
    record, variant = at_table(game, _LOOK_SECONDS)[1].record, game.variant
    assert record
    values: Json = {"pending": False, "problem": "", "summary": [], "costliest": [], "viewer": ""}
    try:
        review = _soon(solvers.review_for((game.key, game.seed), variant, record))
        values["pending"] = review is None
    except Denial as denial:
        review, values["problem"] = None, str(denial)
    if review:
        match = structs.replace(
            record, key=key, seats=[*map(SeatRecord, _names(game, trc("the reader, in the third person", "Your seat")))]
        )
        shown = ShownGame(
            title=tr("Your game"), rules=variant.rules, match=match, game=0, seat=PERSON, only_seat=True, review=review
        )
        values["summary"] = summary(review, variant.rules, _results(game, record)[PERSON])
        values |= {"costliest": costliest(review, variant.rules), "viewer": viewer([shown])}
    return _page(request, "table_review.html", key=key, urls=_urls(key), **values)


def table_leave(request: SiteRequest, key: str) -> HttpResponse:
    _own_games(request).filter(pk=key).delete()
    return HttpResponseRedirect(reverse("table"), status=HTTPStatus.SEE_OTHER)


def _page(request: SiteRequest, template: str, status: int = 200, **values: Any) -> HttpResponse:
    is_guest = request.account is None and not settings.IS_LOCAL_TABLE
    around = {"is_local": settings.IS_LOCAL_TABLE, "is_guest": is_guest, "token": secrets.token_hex(12)}
    return _with_retry(show(request, template, status, **around, **values))


def _urls(key: str) -> dict[str, str]:
    own = {name: reverse(f"table_{name}", args=[key]) for name in ("state", "move", "hint", "review", "leave")}
    return own | {"lobby": reverse("table")}


def _start(request: SiteRequest, offer: Offer, wanted: list[str]) -> str:
    """The same form gives the same key, so that a double tap starts one game."""
    if again := request.POST.get("again"):
        variant, rivals = offer.again(_own_game(request, again))
    else:
        variant, rivals = offer.read(request.POST, wanted)
    owner = _owner(request)
    form = repr((owner, request.POST.get("token") or secrets.token_hex(), variant, rivals))
    key = salted_hmac("table", form, algorithm="sha256").hexdigest()[:20]
    if not TableGame.objects.filter(pk=key).exists():
        _count(f"games {owner}", GAMES_A_MINUTE, tr_later("That is too many new games. Wait a minute."))
        if owner["guest"]:
            _count("guests", GUESTS_GAMES_A_MINUTE, tr_later("Too many guests are starting games. Wait a minute."))
        is_local = settings.IS_LOCAL_TABLE
        seed = derive(house_league(request.assignment).seed, next(_games_begun)) if is_local else new_seed()
        start_game(TableGame(key=key, assignment=request.assignment, seed=seed, **owner), variant, rivals)
    return key


# The JSON


def _in_json(view: Callable[[SiteRequest, TableGame], Json]) -> Callable[..., HttpResponse]:
    """Refusals come as JSON too. So this applies the rule of access itself."""

    @wraps(view)
    def answer(request: SiteRequest, key: str) -> HttpResponse:
        try:
            access.player(request)
            game = _own_game(request, key)
            game.seats  # noqa: B018 - The last of the reading.
            end_turn()
            data = view(request, game)
            status = HTTPStatus.CONFLICT if "error" in data else HTTPStatus.OK
        except access.LoginNeeded:
            data, status = {"error": tr("Log in again, or scan the organiser's code.")}, HTTPStatus.FORBIDDEN
        except Http404:
            data, status = {"error": tr(_NO_GAME)}, HTTPStatus.NOT_FOUND
        except UsageError as error:
            data, status = {"error": str(error)}, error.status if isinstance(error, Denial) else HTTPStatus.BAD_REQUEST
        return _with_retry(HttpResponse(msgspec.json.encode(data), content_type="application/json", status=status))

    return answer


@_in_json
def table_state(request: SiteRequest, game: TableGame) -> Json:
    after = _whole(request.GET.get("after"), "after")
    return _state(game, *at_table(game, _LOOK_SECONDS), after)


@_in_json
def table_move(request: SiteRequest, game: TableGame) -> Json:
    turn, after = _whole(request.POST.get("turn"), "turn"), _whole(request.POST.get("after"), "after")
    if turn is None:
        raise Denial(tr("A move must say which turn it is for."))
    try:
        found = at_table(game, _MOVE_SECONDS, lambda live: live.answer(turn, request.POST.get("answer", "")))
    except StaleMove as stale:
        return _state(game, *at_table(game, _MOVE_SECONDS), after) | {"error": str(stale)}
    return _state(game, *found, after)


@_in_json
def table_hint(request: SiteRequest, game: TableGame) -> Json:
    now = at_table(game, 0)[1]
    reply = {"turn": now.turn, "text": tr("It is not your turn."), "move": None, "pending": False}
    if now.asked is None:
        return reply
    if advice := _soon(solvers.hint_for((game.key, game.seed, now.turn), game.variant, now.asked)):
        return reply | {"text": advice.text, "move": advice.move}
    text = tr("Working out the best move. The first hint for new rules takes a while.")
    return reply | {"text": text, "pending": True}


def _state(game: TableGame, table: Table, now: Moment, after: int | None) -> Json:
    names, rules = _names(game), game.variant.rules
    first = now.last_move if after is None else after
    notes = [
        tr("{bot} has stopped answering. The referee stands and bets the least for it.", bot=names[seat])
        for seat in now.out
    ]
    notes += [
        tr("{bot} has made a faulty move. The referee then stands, or bets the least.", bot=names[seat])
        for seat in sorted(now.faulty - now.out)
    ]
    if now.is_waiting and not all(solve.done() for solve in table.solves):
        notes.append(tr("A rival is working out these house rules. That takes a while the first time."))
    return {
        "rules": msgspec.to_builtins(rules),
        "names": names,
        "me": PERSON,
        "turn": now.turn,
        "steps": [
            {
                "n": number,
                "kind": step.kind,
                "seat": step.seat,
                "text": step.text(names, rules, PERSON),
                "state": step.state,
            }
            for number, step in enumerate(now.steps[first:], first)
        ],
        "next": len(now.steps),
        "state": now.steps[-1].state | {"acting": now.acting},
        "sheet": now.sheet,
        "ask": _ask(game, now),
        "waiting": now.is_waiting,
        "notes": notes,
        "over": now.record and _ending(names, _results(game, now.record)),
    }


def _ask(game: TableGame, now: Moment) -> Json | None:
    if now.asked is None:
        return None
    view = view_of(game.variant, now.asked)
    if now.asked.ask == "bet":
        return {"kind": "bet", "min": view.min_bet, "max": view.max_bet}
    return {"kind": "play", "total": amount_text(view.total), "bust_chance": round(view.bust_chance, 3)}


def _ending(names: list[str], results: list[float]) -> Json:
    winners = [seat for seat, result in enumerate(results) if result == max(results)]
    return {"text": who_wins(names, winners, PERSON), "winners": winners, "results": results}


def _results(game: TableGame, record: MatchRecord) -> list[float]:
    rules = game.variant.rules
    return [*map(rules.amount, unpack_results(record.results, rules.seats)[0].tolist())]


def _names(game: TableGame, own: str = "") -> list[str]:
    rivals = [page_text(seat.name) for seat in game.seats]
    return names_apart([own or trc("a seat's name", "You"), *rivals])


# Whose games, and how fast


def _owner(request: SiteRequest) -> dict[str, Any]:
    account = request.account
    return {"account_id": account and account.pk, "guest": "" if account else access.guest_of(request)}


def _counted_owner(request: SiteRequest) -> dict[str, Any]:
    owner = _owner(request)
    _count(f"requests {owner}", REQUESTS_A_MINUTE, tr_later("That is too fast. Wait a minute, and your game goes on."))
    return owner


def _own_games(request: SiteRequest) -> QuerySet[TableGame]:
    return TableGame.objects.filter(**_counted_owner(request))


def _own_game(request: SiteRequest, key: str) -> TableGame:
    owner, game = _counted_owner(request), TableGame.find(key)
    if game is None or owner != {"account_id": game.account_id, "guest": game.guest}:
        raise Denial(tr(_NO_GAME), HTTPStatus.NOT_FOUND)
    return game


def _count(what: str, most: int, refusal: str) -> None:
    if settings.IS_LOCAL_TABLE:
        return
    key = f"table-{derive(what)}"
    with suppress(ValueError):  # Its minute has just ended.
        if not cache.add(key, 1, 60) and cache.incr(key) > most:
            raise Denial(tr(refusal), HTTPStatus.TOO_MANY_REQUESTS)


def _with_retry(response: HttpResponse) -> HttpResponse:
    if response.status_code in (HTTPStatus.TOO_MANY_REQUESTS, HTTPStatus.SERVICE_UNAVAILABLE):
        response["Retry-After"] = "10"
    return response


def _whole(written: str | None, name: str) -> int | None:
    if written and not (written.isdecimal() and len(written) < 10):
        raise Denial(tr("{key} must be a whole number.", key=name))
    return int(written) if written else None


def _soon(future: Future[_T]) -> _T | None:
    if not wait([future], _SOLVER_SECONDS).done:
        return None
    if error := future.exception():
        _log.error("The solver has failed.", exc_info=error)
        raise Denial(tr("That could not be worked out. Try again."), HTTPStatus.SERVICE_UNAVAILABLE)
    return future.result()
