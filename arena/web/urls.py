"""Every page, and who may open it. A page of one version or one run narrows that down further."""

from django.urls import path, register_converter
from django.urls.converters import IntConverter, StringConverter

from arena.web import middleware
from arena.web.accounts import guests
from arena.web.accounts import views as account_views
from arena.web.accounts.access import (
    BOTH,
    POST,
    anyone,
    entrant,
    member,
    organiser,
    page,
    player,
    reader,
    staff,
    staff_to_read,
)
from arena.web.api import api
from arena.web.contest import bot_views, chart_views, course_views, cups, organiser_views, people_views, result_views
from arena.web.table.urls import TABLE_PAGES


class _Slug(StringConverter):
    regex = "ladder|run-[0-9]{1,15}"


class _Id(IntConverter):
    regex = "[0-9]{1,15}"


register_converter(_Slug, "run")
register_converter(_Id, "id")

urlpatterns = [
    page("", account_views.home, anyone),
    page("assets/<name>", result_views.asset, anyone),
    page("login/", account_views.login, anyone, BOTH),
    page("logout/", account_views.logout, anyone, POST),
    page("language/", account_views.language, anyone, POST),
    page("join/", account_views.join, anyone, BOTH),
    page("welcome/<id:pk>/<key>/", account_views.welcome, anyone, BOTH),
    page("first/<key>/", account_views.first, anyone, BOTH),
    page("guest/<code>/", guests.guest, anyone),
    *TABLE_PAGES,
    page("account/", account_views.account, member, BOTH),
    page("team/", people_views.team, entrant, BOTH),
    page("rules/", bot_views.rules, reader),
    page("bot/", bot_views.my_bot, entrant, BOTH),
    page("editor/", bot_views.editor, entrant, BOTH),
    page("chart/", chart_views.chart, player, BOTH),
    page("practice/", bot_views.practice, entrant, BOTH),
    page("versions/<id:pk>/", bot_views.version, member),
    page("versions/<id:pk>/file/", bot_views.download, member),
    page("versions/<id:pk>/feedback/", bot_views.feedback, member),
    page("versions/<id:pk>/choose/", bot_views.choose, entrant, POST),
    page("queue/", result_views.queue, member),
    page("result/", result_views.result, reader),
    page("<run:slug>/", result_views.standings, reader),
    page("<run:slug>/variant/", result_views.variant, reader),
    page("<run:slug>/head-to-head/", result_views.head_to_head, reader),
    page("<run:slug>/bot/", result_views.bot, reader),
    page("<run:slug>/games/", result_views.games, reader),
    page("<run:slug>/report/", result_views.report, reader),
    page("<run:slug>/projector/", result_views.projector, reader),
    page("course/", course_views.course, reader),
    page("course/feedback/<id:pk>/<id:person>/", course_views.mark_page, member),
    page("organiser/", organiser_views.overview, staff),
    page("organiser/settings/", organiser_views.settings, organiser, BOTH),
    page("organiser/log/", course_views.log, staff),
    page("organiser/marks.csv", course_views.course_marks, staff),
    page("organiser/assignment/", course_views.edit_assignment, organiser, BOTH),
    page("organiser/assignment/new/", course_views.add_assignment, organiser, BOTH),
    page("organiser/assignment/delete/", course_views.delete_assignment, organiser, BOTH),
    page("organiser/join-code/", organiser_views.join_code, organiser, POST),
    page("organiser/guests/", guests.guests, organiser, POST),
    page("organiser/freeze/", organiser_views.freeze, organiser, POST),
    page("organiser/league/", organiser_views.reread, organiser, POST),
    page("organiser/backup/", result_views.backup, organiser, POST),
    page("organiser/cup/<run:slug>/", cups.cup, staff_to_read, BOTH),
    page("organiser/cup/<run:slug>/show/", cups.cup_show, staff),
    page("organiser/jobs/<id:pk>/retry/", organiser_views.retry, organiser, POST),
    page("organiser/closing/", organiser_views.closing, staff_to_read, BOTH),
    page("organiser/closing/<id:pk>/publish/", organiser_views.publish, organiser, POST),
    page("organiser/closing/<id:pk>/delete/", organiser_views.delete_run, organiser, BOTH),
    page("organiser/closing/<id:pk>/marks/", organiser_views.marks, staff, BOTH),
    page("organiser/closing/<id:pk>/grades.csv", organiser_views.grades, staff),
    page("organiser/closing/<id:pk>/run.zip", organiser_views.whole_run, staff),
    page("organiser/hand-ins/", people_views.handins, organiser, BOTH),
    page("organiser/people/", people_views.people, staff_to_read, BOTH),
    page("organiser/people/roster/", people_views.roster, organiser, POST),
    page("organiser/people/invitations.csv", people_views.links, organiser),
    page("organiser/people/<id:pk>/", people_views.entrant, staff),
    page("organiser/people/<id:pk>/extend/", people_views.extend, staff, POST),
    page("organiser/people/<id:pk>/upload/", people_views.upload_for, organiser, POST),
    page("organiser/people/<id:pk>/rename/", people_views.rename, organiser, POST),
    page("organiser/people/<id:pk>/withdraw/", people_views.withdraw, organiser, POST),
    page("organiser/people/<id:pk>/delete/", people_views.delete_entrant, organiser, BOTH),
    page("organiser/accounts/<id:pk>/rename/", people_views.rename_account, organiser, BOTH),
    page("organiser/accounts/<id:pk>/reset/", people_views.reset_login, organiser, POST),
    page("organiser/accounts/<id:pk>/remove/", people_views.remove_account, organiser, BOTH),
    path("api/", api.urls),
]
handler400, handler404, handler500 = middleware.bad_request, middleware.not_found, middleware.broken
