"""Every page, and who may open it. A page of one version or one run narrows that down further."""

from django.urls import path, register_converter
from django.urls.converters import IntConverter, StringConverter

from arena.web import middleware as trouble
from arena.web.accounts import organiser_views as people
from arena.web.accounts import views as joining
from arena.web.accounts.access import BOTH, POST, anyone, entrant, member, organiser, page, reader
from arena.web.api import api
from arena.web.contest import bot_views as bots
from arena.web.contest import organiser_views as contest
from arena.web.contest import result_views as results


class _Slug(StringConverter):
    regex = "ladder|run-[0-9]{1,15}"


class _Id(IntConverter):
    regex = "[0-9]{1,15}"


register_converter(_Slug, "run")
register_converter(_Id, "id")

urlpatterns = [
    page("", joining.home, anyone),
    page("assets/<name>", results.asset, anyone),
    page("login/", joining.login, anyone, BOTH),
    page("logout/", joining.logout, anyone, POST),
    page("join/", joining.join, anyone, BOTH),
    page("welcome/<id:pk>/<key>/", joining.welcome, anyone, BOTH),
    page("first/<key>/", joining.first, anyone, BOTH),
    page("account/", joining.account, member, BOTH),
    page("team/", joining.team, entrant, BOTH),
    page("rules/", bots.rules, reader),
    page("bot/", bots.my_bot, entrant, BOTH),
    page("editor/", bots.editor, entrant, BOTH),
    page("practice/", bots.practice, entrant, BOTH),
    page("versions/<id:pk>/", bots.version, member),
    page("versions/<id:pk>/file/", bots.download, member),
    page("versions/<id:pk>/feedback/", bots.feedback, member),
    page("versions/<id:pk>/choose/", bots.choose, entrant, POST),
    page("queue/", results.queue, member),
    page("result/", results.result, reader),
    page("<run:slug>/", results.standings, reader),
    page("<run:slug>/variant/", results.variant, reader),
    page("<run:slug>/head-to-head/", results.head_to_head, reader),
    page("<run:slug>/bot/", results.bot, reader),
    page("<run:slug>/games/", results.games, reader),
    page("<run:slug>/report/", results.report, reader),
    page("<run:slug>/projector/", results.projector, reader),
    page("organiser/", contest.overview, organiser),
    page("organiser/settings/", contest.settings, organiser, BOTH),
    page("organiser/join-code/", contest.join_code, organiser, POST),
    page("organiser/freeze/", contest.freeze, organiser, POST),
    page("organiser/league/", contest.reread, organiser, POST),
    page("organiser/jobs/<id:pk>/retry/", contest.retry, organiser, POST),
    page("organiser/closing/", contest.closing, organiser, BOTH),
    page("organiser/closing/<id:pk>/publish/", contest.publish, organiser, POST),
    page("organiser/closing/<id:pk>/delete/", contest.delete_run, organiser, BOTH),
    page("organiser/closing/<id:pk>/grades.csv", contest.grades, organiser),
    page("organiser/closing/<id:pk>/run.zip", contest.whole_run, organiser),
    page("organiser/people/", people.people, organiser, BOTH),
    page("organiser/people/invitations.csv", people.links, organiser),
    page("organiser/people/<id:pk>/", people.entrant, organiser),
    page("organiser/people/<id:pk>/withdraw/", people.withdraw, organiser, POST),
    page("organiser/people/<id:pk>/delete/", people.delete_entrant, organiser, BOTH),
    page("organiser/accounts/<id:pk>/reset/", people.reset_login, organiser, POST),
    page("organiser/accounts/<id:pk>/remove/", people.remove_account, organiser, POST),
    path("api/", api.urls),
]
handler400, handler404, handler500 = trouble.bad_request, trouble.not_found, trouble.broken
