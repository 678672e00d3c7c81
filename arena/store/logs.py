"""What each bot printed, and its first faults, as text files in the run's folder."""

from collections import Counter, defaultdict
from pathlib import Path

from arena.model.match import Fault, MatchRecord
from arena.store.database import Store
from arena.store.folder import LOGS
from arena.text import file_name, printable, printable_lines

MOST_LOG_BYTES = 64 * 2**10
MOST_FAULTS = 10
_CUT = b"\n[The log is cut here.]\n"


def faults_file(bot: str) -> Path:
    """Relative to the run's folder."""
    return Path(LOGS, f"{file_name(bot)}.faults.txt")


def append_logs(folder: Path, match: MatchRecord) -> None:
    for seat, log in zip(match.seats, match.logs, strict=False):
        if not log:
            continue
        (folder / LOGS).mkdir(exist_ok=True)
        with (folder / LOGS / f"{file_name(seat.bot)}.log").open("ab") as file:
            if (room := MOST_LOG_BYTES - file.tell()) > 0:
                heading = f"--- {printable(match.variant)}, match {match.key[:12]}\n"
                text = printable_lines(log.decode(errors="backslashreplace").expandtabs().rstrip("\n"))
                entry = f"{heading}{text}\n".encode()
                file.write(entry if len(entry) < room else entry[:room].decode(errors="ignore").encode() + _CUT)


def write_faults(store: Store) -> None:
    entries: dict[str, list[str]] = defaultdict(list)
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for match in store.all_seats():
        for seat in match.seats:
            kinds_seen = set(counts[seat.bot])
            counts[seat.bot].update(seat.fault_counts)
            for fault in seat.first_faults:
                if len(entries[seat.bot]) < MOST_FAULTS or fault.kind not in kinds_seen:
                    game = "" if fault.game is None else f", game {match.game_id(fault.game)}"
                    entries[seat.bot].append(f"--- {printable(match.variant)}{game}\n{fault_text(fault)}")
    for bot, texts in entries.items():
        (store.folder / LOGS).mkdir(exist_ok=True)
        summary = ", ".join(f"{kind}: {number:,}" for kind, number in counts[bot].most_common())
        heading = f"The first faults of {printable(bot)}. In all, {summary}."
        (store.folder / faults_file(bot)).write_text("\n\n".join([heading, *texts]) + "\n", encoding="utf-8")


def fault_text(fault: Fault) -> str:
    lines = [f"{fault.kind}: {printable(fault.message)}"]
    lines += [f"situation: {fault.situation}"] if fault.situation else []
    lines += [printable_lines(fault.trace.rstrip())] if fault.trace else []
    return "\n".join(lines)
