"""The review of an entrant's own decisions in a practice match. No other run has one, so no rival's mistakes show."""

from dataclasses import replace
from functools import partial

import msgspec

from arena.coach.review import review_stored
from arena.game.review import Review
from arena.league.model import Variant
from arena.league.report.viewer import ShownGame
from arena.league.workers.executors import Workers
from arena.web.contest.runs import games_between
from arena.web.models import SiteRun


def review_practice(workers: Workers, run: SiteRun, variant: Variant, bot: str) -> None:
    """Of the games that its page shows. It may have to solve the game first, so no request does this."""
    reviews = {}
    for shown in games_between(run.folder, variant.name, bot, run.rival, None):
        call = partial(review_stored, variant, shown.match, shown.game, _seat(shown, bot))
        reviews[shown.match.game_id(shown.game)] = workers.outcome(workers.call(call))
    SiteRun.objects.filter(pk=run.pk).update(reviews=msgspec.json.encode(reviews).decode())


def with_reviews(run: SiteRun, games: list[ShownGame], bot: str) -> list[ShownGame]:
    reviews = msgspec.json.decode(run.reviews or "{}", type=dict[str, Review])
    return [
        replace(shown, seat=_seat(shown, bot), review=review)
        if (review := reviews.get(shown.match.game_id(shown.game)))
        else shown
        for shown in games
    ]


def _seat(shown: ShownGame, bot: str) -> int:
    return [seat.bot for seat in shown.match.seats].index(bot)
