"""A bot in a seat: its process, restarted as often as the fault policy allows."""

import re
import time
from collections import Counter
from types import TracebackType
from typing import Self

import msgspec

from arena.api.packed import PackedViews
from arena.api.view import Setting
from arena.model.bot import Bot
from arena.model.limits import STRIKES
from arena.model.match import Conditions, Fault, SeatRecord, extend_log
from arena.protocol import json_views, messages
from arena.protocol.messages import VERSION, Answer, PackedRequest, ProtocolError, Ready, Reply, Start
from arena.rules.status import Ask
from arena.runner import sandbox
from arena.runner.clock import MatchClock
from arena.runner.janitor import remove_folder
from arena.runner.launcher import current_launcher
from arena.runner.process import BotProcess, ProcessFailure
from arena.text import count, shorten

MOST_PACKED = 2000
"""The most situations in one request to the Python host."""
_pack = msgspec.msgpack.Encoder().encode


class BotPlayer:
    """Use it as a context manager. If `record.disqualified_for` is set, the bot is out and answers no more."""

    def __init__(self, bot: Bot, seat: int, setting: Setting, conditions: Conditions) -> None:
        self.record = SeatRecord(bot.name)
        self.asks: frozenset[Ask] = frozenset()
        self.log = b""
        self._bot = bot
        self._seat = seat
        self._setting = setting
        self._conditions = conditions
        self._most = json_views.MOST_VIEWS if bot.command else MOST_PACKED
        self._launcher = current_launcher()
        self._scratch = self._launcher.new_path()
        self._process: BotProcess | None = None
        self._clock: MatchClock | None = None
        self._failures: Counter[str] = Counter()
        self._request_id = 0

    def __enter__(self) -> Self:
        sandbox.check(self._conditions.sandbox)
        self._scratch.mkdir()
        if not self._bot.command:  # So a relative path reads the snapshot, or writes to scratch.
            for path in self._launcher.snapshot(self._bot).iterdir():
                (self._scratch / path.name).symlink_to(path)
        self._start()
        return self

    def __exit__(self, kind: type | None, error: BaseException | None, trace: TracebackType | None) -> None:
        self._stop()
        remove_folder(str(self._scratch))

    def answer(self, packed: PackedViews) -> list[Answer | Fault]:
        """An answer or a fault for each situation, or for fewer if the bot is disqualified meanwhile."""
        answers: list[Answer | Fault] = []
        unplaced: Fault | None = None
        size = self._most
        while len(answers) < len(packed) and self._is_running():
            start = len(answers)
            part = packed.part(start, start + size)
            try:
                self._exchange(part, answers)
            except ProcessFailure as failure:
                fault = Fault(failure.kind, failure.message, failure.trace)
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

    def _is_running(self) -> bool:
        if self._process is None and not self.record.disqualified_for:
            self._start()
        return not self.record.disqualified_for

    def _start(self) -> None:
        setting = self._setting
        try:
            self._process = process = BotProcess(self._launcher, self._bot, self._conditions, self._scratch)
            start = Start(VERSION, self._seat, setting.rules, setting.rank_by, dict(setting.params), setting.rng_key)
            process.send(msgspec.json.encode(start))
            ready = _read(process.receive(self._conditions.limits.start_seconds, "start_seconds"), Ready)
            if ready.protocol != VERSION:
                raise ProcessFailure("protocol", f"speaks protocol {ready.protocol}, and the referee {VERSION}")
            if ready.error:
                raise ProcessFailure("error", shorten(ready.error, 300), ready.trace)
        except ProcessFailure as failure:
            self._stop()
            self.record.note(Fault(failure.kind, failure.message, failure.trace, "starting"))
            lines = failure.trace.splitlines() if failure.kind == "crash" else []
            last_line = ([line for line in lines if re.match(r"\S*(Error|Exception)", line)] or lines)[-1:]
            self.record.disqualified_for = shorten(": ".join(["cannot start", failure.message, *last_line]), 400)
        else:
            self.asks = ready.asks | {"play"}
            self._clock = MatchClock(process.pid)

    def _stop(self) -> None:
        if self._clock:
            self.record.seconds += self._clock.charged()
        if self._process:
            self._process.stop()
            self.log = extend_log(self.log, self._process.log)
        self._process = self._clock = None

    def _exchange(self, packed: PackedViews, answers: list[Answer | Fault]) -> None:
        process, clock = self._process, self._clock
        assert process and clock
        self._request_id = id = self._request_id + 1
        if self._bot.command:
            process.send(json_views.encode_request(id, self._setting, packed))
        else:
            process.send(_pack(PackedRequest(id, packed)))
        wanted = len(answers) + len(packed)
        while len(answers) < wanted and not self.record.disqualified_for:
            asked_at = time.perf_counter()
            try:
                message = process.receive(self._conditions.limits.move_seconds, "move_seconds")
            finally:
                clock.waited += time.perf_counter() - asked_at
            reply = _read(message, Reply)
            if reply.id != id:
                raise ProcessFailure("protocol", f"sent an extra reply, or one with the wrong id ({reply.id})")
            if len(answers) + len(reply.answers) > wanted:
                raise ProcessFailure("protocol", "sent more answers than it was asked for")
            if self._conditions.debug and any(map(_quits_the_debugger, reply.answers)):
                raise KeyboardInterrupt
            answers += reply.answers
            self._check_pace(clock, self.record.decisions + len(answers))

    def _check_pace(self, clock: MatchClock, decisions: int) -> None:
        """Cut the match short once it alone shows the bot too slow: it could take hours."""
        slowness, record = self._conditions.limits.slowness, self.record
        if not self._conditions.debug and slowness(record.seconds + clock.waited, decisions):
            record.disqualified_for = slowness(record.seconds + clock.charged(), decisions)
            record.by_the_clock |= bool(record.disqualified_for)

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
    return isinstance(answer, messages.Failure) and answer.message.endswith("BdbQuit")


def _read(message: bytes, kind: type[messages.Message]) -> messages.Message:
    try:
        return messages.read(message, kind)
    except ProtocolError as error:
        raise ProcessFailure("protocol", shorten(str(error), 300)) from None
