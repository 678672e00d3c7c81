"""A bot in a seat: the conversation with its process, which is restarted as often as the fault policy allows."""

import time
from collections import Counter, deque
from collections.abc import Callable
from pathlib import Path
from types import TracebackType
from typing import Self

import msgspec

from arena.game.json_views import JsonViews
from arena.game.protocol import (
    FLUSH_SECONDS,
    MOST_VIEWS,
    VERSION,
    Answer,
    Failure,
    Message,
    PackedRequest,
    ProtocolError,
    Ready,
    Reply,
    Start,
    read,
)
from arena.game.rules.hands import Ask
from arena.game.view import PackedViews, Setting
from arena.language import tr_kept, trn_kept
from arena.runner import machine, sandbox
from arena.runner.bot import STRIKES, Bot, Conditions, Fault, ProcessFailure, SeatRecord, extend_log
from arena.runner.build import resolve
from arena.runner.folders import exceeds
from arena.runner.house import with_table
from arena.runner.launch import Launch
from arena.runner.launcher import Launcher, Prepared, current_launcher
from arena.runner.process import OF_A_BOT, Process
from arena.runner.system import this_system
from arena.runner.transport import Disconnected, StdioTransport, Transport, ZmqTransport
from arena.text import shorten

MOST_PACKED = 2000
"""The most views in one request to the Python host."""
_SECONDS_TO_DIE = 0.5
_SECONDS_TO_SHOW_STACK = 0.05
_SECONDS_UNWATCHED = 0.02
"""Quick bots have all answered by then, and to look at each would cost more than its answer."""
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
        self._has_fair_clock = this_system().has_fair_clock
        self._launcher = current_launcher()
        self._folder = self._launcher.new_path()
        self._prepared: Prepared | None = None
        self._connection: Connection | None = None
        self._failures: Counter[str] = Counter()
        self._request_id = 0
        self._in_json: JsonViews | None = None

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

    def ask_early(self, packed: PackedViews) -> None:
        """Send the request of the next call of `answer` now.

        The bots of several matches then think one after the other, and the referee reads all their replies in one go.
        So it runs with warm caches more often, which saves a short league about a twentieth of its time.
        """
        if self._connection and self._has_fair_clock:  # By a wall clock, it would pay for the others' thinking.
            rows = range(min(len(packed), self._most))
            try:
                self._ask(self._connection, packed, rows)
            except (ProcessFailure, OSError):  # `answer` meets it again.
                return
            self._connection.leave_waiting(answers=len(rows))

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
            rows = range(start, min(wanted, start + size))
            try:
                self._exchange(packed, rows, answers)
            except ProcessFailure as failure:
                fault = failure.fault()
                self._stop()
                if failure.kind == "protocol" or len(rows) == 1:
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
        setting = self._setting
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
            ready = self._connection.greeting()
            if ready.protocol != VERSION:
                text = tr_kept("speaks protocol {its}, and the referee {ours}", its=ready.protocol, ours=VERSION)
                raise ProcessFailure("protocol", text)
            if ready.error:
                raise ProcessFailure("error", shorten(ready.error, 400), ready.trace)
        except ProcessFailure as failure:
            self._stop()
            self._cannot_start(failure.fault("starting"))
            return 0.0
        self.asks = ready.asks | {"play"}
        return self._connection.process.clock.lap()

    def _cannot_start(self, fault: Fault) -> None:
        self.record.note(fault)
        reason = tr_kept("cannot start: {message}", message=fault.message)
        self.record.disqualified_for = self.record.disqualified_for or shorten(reason, 400)

    def _stop(self) -> None:
        if connection := self._connection:
            self._connection = None
            connection.close()
            self.record.seconds += connection.process.clock.charged if self.asks else 0.0
            self.log = extend_log(self.log, connection.process.log)

    def _ask(self, connection: "Connection", packed: PackedViews, rows: range) -> None:
        self._request_id = id = self._request_id + 1
        if self._bot.command:
            if self._in_json is None or self._in_json.packed is not packed:
                self._in_json = JsonViews(self._setting.rules, packed)
            connection.send(self._in_json.request(id, rows))
        else:
            connection.send(_pack(PackedRequest(id, packed.part(rows.start, rows.stop))))

    def _exchange(self, packed: PackedViews, rows: range, answers: list[Answer | Fault]) -> None:
        connection = self._connection
        assert connection
        if not connection.attend():
            self._ask(connection, packed, rows)
        while len(answers) < rows.stop and not self.record.disqualified_for:
            reply = connection.reply()
            if reply.id != self._request_id:
                text = tr_kept("sent an extra reply, or one with the wrong id ({id})", id=reply.id)
                raise ProcessFailure("protocol", text)
            if len(answers) + len(reply.answers) > rows.stop:
                raise ProcessFailure("protocol", tr_kept("sent more answers than it was asked for"))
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
            self.record.disqualified_for = f"{_strikes_text(crashes, timeouts)}: {fault.message}"
        elif not self._conditions.limits.allows_faults(breaches, self.record.decisions):
            # Each of these costs a restart, so waiting for the end of the variant would stall the league.
            text = trn_kept("{n:,} protocol fault in one match", "{n:,} protocol faults in one match", breaches)
            self.record.disqualified_for = f"{text}: {fault.message}"


def _strikes_text(crashes: int, timeouts: int) -> str:
    if not timeouts:
        return trn_kept("{n:,} crash in one match", "{n:,} crashes in one match", crashes)
    if not crashes:
        return trn_kept("{n:,} timeout in one match", "{n:,} timeouts in one match", timeouts)
    if timeouts == 1:
        return trn_kept("{n:,} crash and 1 timeout in one match", "{n:,} crashes and 1 timeout in one match", crashes)
    return trn_kept(
        "{n:,} crash and {timeouts:,} timeouts in one match",
        "{n:,} crashes and {timeouts:,} timeouts in one match",
        crashes,
        timeouts=timeouts,
    )


class Connection:
    """One life of a bot, as the referee talks to it: messages that come in time, or a failure that names its cause."""

    def __init__(self, launcher: Launcher, bot: Bot, prepared: Prepared, folder: Path, conditions: Conditions) -> None:
        self._is_python = not bot.command
        self._has_spoken = False
        self._has_clock = not conditions.debug
        self._limits, self._limit = conditions.limits, "start_seconds"
        self._is_timed = False
        """The wait for its next message has begun."""
        self._while_waiting = launcher.while_waiting
        self._owed, self._left_at = 0, 0.0
        self._held: deque[Reply | ProcessFailure] = deque()
        """What came of its request while the referee waited for another bot."""
        command, program = resolve(bot.command, folder) if bot.command else ((), None)
        self._transport = transport = _transport_for(bot, launcher, conditions)
        try:
            launch = Launch(
                folder=str(folder),
                memory_mb=conditions.limits.memory_mb,
                file=bot.file,
                command=command,
                address=transport.address,
                uses_stdio=not transport.address,
                shares_terminal=conditions.debug,
                portable=conditions.portable,
                confinement=sandbox.confinement(
                    conditions.sandbox, program=program, address=transport.address, snapshot=prepared.original.folder
                ),
            )
            group = launcher.starter.start(launch, prepared.preload)
            transport.attach(group)
            chore = transport.keep_alive if bot.command and transport.address else None
            self.process = Process(group, launch, prepared.original.quota, endings=OF_A_BOT, chore=chore)
        except BaseException:
            transport.close()
            raise

    def send(self, message: bytes) -> None:
        try:
            self._transport.send(message)
        except ProtocolError as error:
            raise ProcessFailure("protocol", str(error)) from None

    def greeting(self) -> Ready:
        ready = self._receive(Ready, self._wait)
        assert ready
        self._limit = "move_seconds"
        return ready

    def reply(self) -> Reply:
        reply = self._held.popleft() if self._held else self._receive(Reply, self._wait)
        if isinstance(reply, ProcessFailure):
            raise reply
        assert reply
        return reply

    def leave_waiting(self, answers: int) -> None:
        """It owes so many answers, and the referee turns to other bots. If they take long, its clock runs too."""
        self._owed, self._left_at = answers, time.monotonic()
        self._while_waiting.add(self._look_meanwhile)

    def attend(self) -> bool:
        """The referee turns to this bot. Returns whether it was left waiting with a request."""
        was_left = self._look_meanwhile in self._while_waiting
        self._while_waiting.discard(self._look_meanwhile)
        return was_left

    def close(self) -> None:
        self.attend()
        try:
            self.process.stop()
        finally:
            self._transport.close()

    def _look_meanwhile(self) -> None:
        if time.monotonic() < self._left_at + _SECONDS_UNWATCHED:
            return
        try:
            while self._owed > 0 and (reply := self._receive(Reply, self._look)):
                self._held.append(reply)
                self._owed -= len(reply.answers)
        except ProcessFailure as failure:
            self._held.append(failure)
            self._owed = 0

    def _receive(self, kind: type[Message], next_message: Callable[[], bytes | None]) -> Message | None:
        try:
            message = next_message()
        except Disconnected:
            raise self._crash() from None
        except ProtocolError as error:
            raise ProcessFailure("protocol", str(error)) from None
        if message is None:
            return None
        self._has_spoken, self._is_timed = True, False
        try:
            return read(message, kind)
        except ProtocolError as error:
            text = ". ".join(filter(None, [shorten(str(error), 250), self._transport.advice]))
            raise ProcessFailure("protocol", text) from None

    def _wait(self) -> bytes:
        transport, clock = self._transport, self.process.clock
        patience = clock.mark() if self._is_timed else clock.start_waiting()
        self._is_timed = True
        while (message := transport.receive(patience)) is None:
            if not (patience := clock.mark()):
                if (message := self._look()) is not None:
                    break
                for chore in self._while_waiting:
                    chore()
                patience = clock.mark()
        clock.mark()
        return message

    def _look(self) -> bytes | None:
        """A bot that has answered by now, or that needed more of its request, was not asleep on our time."""
        transport, clock = self._transport, self.process.clock
        if not self._is_timed:
            clock.start_waiting()
            self._is_timed = True
        sent, has_ended, is_asleep = transport.bytes_sent, self.process.group.has_ended(), clock.sees_it_asleep()
        if (message := transport.receive(0)) is not None:
            return message
        if has_ended:
            raise self._crash()
        clock.look(is_asleep and transport.bytes_sent == sent)
        seconds = getattr(self._limits, self._limit)
        if self._has_clock and clock.silence > seconds + FLUSH_SECONDS:
            raise self._timeout(tr_kept("no answer within {limit} ({seconds:g} s)", limit=self._limit, seconds=seconds))
        return None

    def _crash(self) -> ProcessFailure:
        process, clock = self.process, self.process.clock
        patience = clock.start_waiting()
        while not (ended := process.group.has_ended()) and clock.silence < _SECONDS_TO_DIE:  # Files close sooner.
            time.sleep(min(patience, 0.002))
            if not (patience := clock.mark()):
                clock.look(clock.sees_it_asleep())
        if ended:
            cause = process.cause_of_death()
        else:
            process.stop()
            cause = process.complaint or self._transport.hung_up
        # What a Python bot printed during play is seldom the cause, and its trace says more.
        words = process.last_words
        said = words.python_place() if self._is_python and self._has_spoken else words.error_line()
        message = f"{cause}: {said}" if said and not process.complaint else cause
        return ProcessFailure("crash", message, words.trace())

    def _timeout(self, message: str) -> ProcessFailure:
        process = self.process
        if self._is_python:
            process.last_words.forget()
            process.group.show_stack()
            time.sleep(_SECONDS_TO_SHOW_STACK)
            process.stop()
            place = process.last_words.python_place()
            return ProcessFailure("timeout", f"{message}: {place}" if place else message, process.last_words.trace())
        trace = process.last_words.trace()  # Looking for the slip may make it print more.
        slip = self._transport.why_silent()
        process.stop()
        return ProcessFailure("timeout", f"{message}. {slip}" if slip else message, trace)


def _transport_for(bot: Bot, launcher: Launcher, conditions: Conditions) -> Transport:
    if bot.transport == "stdio":
        return StdioTransport()
    return ZmqTransport(None if conditions.portable else launcher.new_path())


def _quits_the_debugger(answer: Answer) -> bool:
    return isinstance(answer, Failure) and answer.message.endswith("BdbQuit")
