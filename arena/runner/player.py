"""A bot in a seat: its process, restarted as often as the fault policy allows."""

import time
from collections import Counter
from types import TracebackType
from typing import Self

import msgspec

from arena.game.protocol import MOST_VIEWS, VERSION, Answer, Failure, PackedRequest, Ready, Reply, Start, encode_request
from arena.game.rules.hands import Ask
from arena.game.view import PackedViews, Setting
from arena.runner import machine, sandbox
from arena.runner.bot import STRIKES, Bot, Conditions, Fault, SeatRecord, extend_log
from arena.runner.connection import Connection
from arena.runner.folders import exceeds
from arena.runner.house import with_table
from arena.runner.launcher import Prepared, current_launcher
from arena.runner.process import ProcessFailure
from arena.runner.system import this_system
from arena.text import count, shorten

MOST_PACKED = 2000
"""The most views in one request to the Python host."""
_pack = msgspec.msgpack.Encoder().encode


class BotPlayer:
    """Use it as a context manager. If `record.disqualified_for` is set, the bot is out and answers no more."""

    def __init__(self, bot: Bot, seat: int, setting: Setting, conditions: Conditions) -> None:
        self.record = SeatRecord(bot.name, sandbox=sandbox.level(conditions.sandbox))
        self.asks: frozenset[Ask] = frozenset()
        self.log = b""
        self._bot = with_table(bot, setting.rules)
        self._seat = seat
        self._setting = setting
        self._conditions = conditions
        self._most = MOST_VIEWS if bot.command else MOST_PACKED
        self._launcher = current_launcher()
        self._folder = self._launcher.new_path()
        self._prepared: Prepared | None = None
        self._connection: Connection | None = None
        self._failures: Counter[str] = Counter()
        self._request_id = 0

    def __enter__(self) -> Self:
        sandbox.check(self._conditions.sandbox)
        try:
            with machine.blamed(self._launcher.temp):
                this_system().check_open_files()
                prepared = self._launcher.prepare(self._bot, self._conditions)
                if isinstance(prepared, Fault):
                    self._cannot_start(prepared)
                else:
                    self._prepared = prepared
                    prepared.original.copy_to(self._folder)
                    self._start()
        except BaseException as error:
            self.__exit__(type(error), error, None)
            raise
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        if not self._prepared:
            return
        with machine.blamed(self._launcher.temp):
            try:
                self._stop()
                if self.record.faults and not error and not exceeds(self._folder, self._prepared.original.quota):
                    machine.check_disk(self._folder, self.record.first_faults)
            finally:
                this_system().remove_folder(self._folder)

    def answer(self, packed: PackedViews) -> list[Answer | Fault]:
        """An answer or a fault for each view, or for fewer if the bot is disqualified meanwhile."""
        try:
            return self._answer(packed)
        except OSError as error:
            raise machine.failure(error, self._launcher.temp) from error

    def _answer(self, packed: PackedViews) -> list[Answer | Fault]:
        answers: list[Answer | Fault] = []
        unplaced: Fault | None = None
        size, wanted = self._most, len(packed)
        while (start := len(answers)) < wanted and self._is_running(start):
            part = packed if wanted <= size and not start else packed.part(start, start + size)
            try:
                self._exchange(part, answers)
            except ProcessFailure as failure:
                fault = Fault(kind=failure.kind, message=failure.message, trace=failure.trace)
                self._stop()
                if failure.kind == "protocol" or len(part) == 1:
                    answers.append(fault)
                    self._strike(fault)
                    unplaced = None
                else:
                    # Go one at a time, to blame the right decision. How much was answered before a crash
                    # depends on timing, so those answers are dropped, to keep the run reproducible.
                    unplaced, size = fault, 1
                    if failure.kind == "crash":
                        del answers[start:]
        if unplaced:
            self.record.note(unplaced)
            self._strike(unplaced)
        return answers

    def _is_running(self, answered: int) -> bool:
        if self._connection is None and not self.record.disqualified_for:
            # Only a match's first start is free. Another is on the bot's clock, with the referee's work for it.
            began = time.thread_time()
            starting = self._start()
            self.record.seconds += starting + time.thread_time() - began
            self._check_pace(answered)
        return not self.record.disqualified_for

    def _start(self) -> float:
        """Returns the seconds that the bot took."""
        assert self._prepared
        setting, limit = self._setting, self._conditions.limits.start_seconds
        start = Start(
            protocol=VERSION,
            seat=self._seat,
            rules=setting.rules,
            rank_by=setting.rank_by,
            params=dict(setting.params),
            rng_key=setting.rng_key,
        )
        try:
            self._connection = Connection(self._launcher, self._bot, self._prepared, self._folder, self._conditions)
            self._connection.send(msgspec.json.encode(start))
            ready = self._connection.receive(Ready, limit, "start_seconds")
            if ready.protocol != VERSION:
                raise ProcessFailure("protocol", f"speaks protocol {ready.protocol}, and the referee {VERSION}")
            if ready.error:
                raise ProcessFailure("error", shorten(ready.error, 400), ready.trace)
        except ProcessFailure as failure:
            self._stop()
            fault = Fault(kind=failure.kind, message=failure.message, trace=failure.trace, situation="starting")
            self._cannot_start(fault)
            return 0.0
        self.asks = ready.asks | {"play"}
        return self._connection.process.clock.lap()

    def _cannot_start(self, fault: Fault) -> None:
        self.record.note(fault)
        self.record.disqualified_for = self.record.disqualified_for or shorten(f"cannot start: {fault.message}", 400)

    def _stop(self) -> None:
        if connection := self._connection:
            self._connection = None
            connection.close()
            self.record.seconds += connection.process.clock.charged if self.asks else 0.0
            self.log = extend_log(self.log, connection.process.log)

    def _exchange(self, packed: PackedViews, answers: list[Answer | Fault]) -> None:
        connection = self._connection
        assert connection
        self._request_id = id = self._request_id + 1
        if self._bot.command:
            connection.send(encode_request(id, self._setting, packed))
        else:
            connection.send(_pack(PackedRequest(id, packed)))
        wanted = len(answers) + len(packed)
        while len(answers) < wanted and not self.record.disqualified_for:
            reply = connection.receive(Reply, self._conditions.limits.move_seconds, "move_seconds")
            if reply.id != id:
                raise ProcessFailure("protocol", f"sent an extra reply, or one with the wrong id ({reply.id})")
            if len(answers) + len(reply.answers) > wanted:
                raise ProcessFailure("protocol", "sent more answers than it was asked for")
            if self._conditions.debug and any(map(_quits_the_debugger, reply.answers)):
                raise KeyboardInterrupt
            answers += reply.answers
            self._check_pace(len(answers))

    def _check_pace(self, answered: int) -> None:
        """Cut the match short once it alone shows the bot too slow: it could take hours."""
        record = self.record
        seconds = record.seconds + (self._connection.process.clock.charged if self._connection else 0.0)
        slowness = self._conditions.limits.slowness(seconds, record.decisions + answered)
        if slowness and not (self._conditions.debug or record.disqualified_for):
            record.disqualified_for, record.by_the_clock = slowness, True

    def _strike(self, fault: Fault) -> None:
        self._failures[fault.kind] += 1
        crashes, timeouts, breaches = (self._failures[kind] for kind in ("crash", "timeout", "protocol"))
        if crashes + timeouts >= STRIKES:
            kinds = [count(crashes, "crash", "crashes")] * bool(crashes) + [count(timeouts, "timeout")] * bool(timeouts)
            self.record.disqualified_for = f"{' and '.join(kinds)} in one match: {fault.message}"
        elif not self._conditions.limits.allows_faults(breaches, self.record.decisions):
            # Each of these costs a restart, so waiting for the end of the variant would stall the league.
            self.record.disqualified_for = f"{count(breaches, 'protocol fault')} in one match: {fault.message}"


def _quits_the_debugger(answer: Answer) -> bool:
    return isinstance(answer, Failure) and answer.message.endswith("BdbQuit")
