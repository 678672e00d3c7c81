"""One life of a bot, as the referee talks to it: messages that come in time, or a failure that names its cause."""

import time
from pathlib import Path

from arena.game.protocol import FLUSH_SECONDS, Message, ProtocolError, read
from arena.runner import sandbox
from arena.runner.bot import Bot, Conditions
from arena.runner.build import resolve
from arena.runner.launch import Launch
from arena.runner.launcher import Launcher, Prepared
from arena.runner.process import Process, ProcessFailure
from arena.runner.transport import Disconnected, StdioTransport, Transport, ZmqTransport
from arena.text import shorten

_SECONDS_TO_DIE = 0.5
_SECONDS_TO_SHOW_STACK = 0.05


class Connection:
    def __init__(self, launcher: Launcher, bot: Bot, prepared: Prepared, folder: Path, conditions: Conditions) -> None:
        self._is_python = not bot.command
        self._has_spoken = False
        self._has_clock = not conditions.debug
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
            self.process = Process(group, launch, prepared.original.quota, memory_limit="memory_mb", chore=chore)
        except BaseException:
            transport.close()
            raise

    def send(self, message: bytes) -> None:
        try:
            self._transport.send(message)
        except ProtocolError as error:
            raise ProcessFailure("protocol", str(error)) from None

    def receive(self, kind: type[Message], seconds: float, limit_name: str) -> Message:
        try:
            message = self._wait(seconds, limit_name)
        except Disconnected:
            raise self._crash() from None
        except ProtocolError as error:
            raise ProcessFailure("protocol", str(error)) from None
        self._has_spoken = True
        try:
            return read(message, kind)
        except ProtocolError as error:
            text = ". ".join(filter(None, [shorten(str(error), 250), self._transport.advice]))
            raise ProcessFailure("protocol", text) from None

    def close(self) -> None:
        try:
            self.process.stop()
        finally:
            self._transport.close()

    def _wait(self, seconds: float, limit_name: str) -> bytes:
        transport, clock = self._transport, self.process.clock
        patience = clock.start_waiting()
        while (message := transport.receive(patience)) is None:
            if not (patience := clock.mark()):
                if (message := self._look()) is not None:
                    break
                if self._has_clock and clock.silence > seconds + FLUSH_SECONDS:
                    raise self._timeout(f"no answer within {limit_name} ({seconds:g} s)")
                patience = clock.mark()
        clock.mark()
        return message

    def _look(self) -> bytes | None:
        """A bot that has answered by now, or that needed more of its request, was not asleep on our time."""
        transport, clock = self._transport, self.process.clock
        sent, has_ended, is_asleep = transport.bytes_sent, self.process.group.has_ended(), clock.sees_it_asleep()
        if (message := transport.receive(0)) is not None:
            return message
        if has_ended:
            raise self._crash()
        clock.look(is_asleep and transport.bytes_sent == sent)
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
            cause = process.complaint or f"closed its {self._transport.end}"
        # What a Python bot printed during play is seldom the cause, and its trace says more.
        said = "" if process.complaint or (self._is_python and self._has_spoken) else process.last_words.error_line()
        return ProcessFailure("crash", ": ".join(filter(None, [f"the bot {cause}", said])), process.last_words.trace())

    def _timeout(self, message: str) -> ProcessFailure:
        process = self.process
        if self._is_python:
            process.last_words.forget()
            process.group.show_stack()
            time.sleep(_SECONDS_TO_SHOW_STACK)
        trace = None if self._is_python else process.last_words.trace()
        slip = "" if self._is_python else self._transport.why_silent()
        process.stop()
        text = ". ".join(filter(None, [message, slip]))
        return ProcessFailure("timeout", text, process.last_words.trace() if trace is None else trace)


def _transport_for(bot: Bot, launcher: Launcher, conditions: Conditions) -> Transport:
    if bot.transport == "stdio":
        return StdioTransport()
    return ZmqTransport(None if conditions.portable else launcher.new_path())
