"""The calls of Windows that Python's library lacks: job objects, events, and starting a process inside a job."""

import ctypes
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from ctypes import byref, c_int64, c_size_t, sizeof
from ctypes.wintypes import BOOL, DWORD, HANDLE, LPCWSTR, LPVOID, WORD
from typing import Any

assert sys.platform == "win32"

FOR_EVER = 0xFFFFFFFF
_ACCOUNTING, _PROCESS_IDS, _LIMITS = 1, 3, 9
_LIMIT_JOB_MEMORY, _NO_CRASH_DIALOG, _KILL_ON_CLOSE = 0x200, 0x400, 0x2000
_HANDLE_LIST, _JOB_LIST = 0x20002, 0x2000D
_UNICODE_ENVIRONMENT, _EXTENDED_START = 0x400, 0x80000
_ALREADY_EXISTS = 183
_MOST_LISTED = 1024
_TICKS_A_SECOND = 10**7

_kernel32 = ctypes.WinDLL("kernel32", use_last_error=True)


def _function(name: str, result: type, *arguments: type, can_fail: bool = True) -> Callable[..., Any]:
    def checked(value: Any, *_: Any) -> Any:
        if can_fail and not value:
            raise ctypes.WinError(ctypes.get_last_error())
        return value

    function = _kernel32[name]
    function.restype, function.argtypes, function.errcheck = result, arguments, checked
    return function


def _structure(*groups: tuple[type, str]) -> Any:
    fields = [(name, kind) for kind, names in groups for name in names.split()]
    return type("Structure", (ctypes.Structure,), {"_fields_": fields})


close = _function("CloseHandle", BOOL, HANDLE)
set_event = _function("SetEvent", BOOL, HANDLE)
has_console = _function("GetConsoleCP", DWORD, can_fail=False)
_create_event = _function("CreateEventW", HANDLE, LPVOID, BOOL, BOOL, LPCWSTR)
_create_mutex = _function("CreateMutexW", HANDLE, LPVOID, BOOL, LPCWSTR)
_wait = _function("WaitForSingleObject", DWORD, HANDLE, DWORD, can_fail=False)
_exit_code = _function("GetExitCodeProcess", BOOL, HANDLE, LPVOID)
_create_job = _function("CreateJobObjectW", HANDLE, LPVOID, LPCWSTR)
_set_job = _function("SetInformationJobObject", BOOL, HANDLE, DWORD, LPVOID, DWORD)
_query_job = _function("QueryInformationJobObject", BOOL, HANDLE, DWORD, LPVOID, DWORD, LPVOID, can_fail=False)
_end_job = _function("TerminateJobObject", BOOL, HANDLE, DWORD)
_new_attributes = _function("InitializeProcThreadAttributeList", BOOL, LPVOID, DWORD, DWORD, LPVOID, can_fail=False)
_set_attribute = _function("UpdateProcThreadAttribute", BOOL, LPVOID, DWORD, c_size_t, LPVOID, c_size_t, LPVOID, LPVOID)
_drop_attributes = _function("DeleteProcThreadAttributeList", BOOL, LPVOID, can_fail=False)
_create_process = _function(
    "CreateProcessW", BOOL, LPCWSTR, LPVOID, LPVOID, LPVOID, BOOL, DWORD, LPVOID, LPCWSTR, LPVOID, LPVOID
)

# JOBOBJECT_EXTENDED_LIMIT_INFORMATION
_Limits = _structure(
    (c_int64, "process_time job_time"),
    (DWORD, "flags"),
    (c_size_t, "least_working_set most_working_set"),
    (DWORD, "processes"),
    (c_size_t, "affinity"),
    (DWORD, "priority scheduling"),
    (c_int64 * 6, "input_and_output"),
    (c_size_t, "process_memory job_memory peak_process_memory peak_job_memory"),
)
# JOBOBJECT_BASIC_ACCOUNTING_INFORMATION
_Accounting = _structure((c_int64, "user kernel recent_user recent_kernel"), (DWORD, "page_faults all active ended"))
# JOBOBJECT_BASIC_PROCESS_ID_LIST
_ProcessIds = _structure((DWORD, "assigned listed"), (c_size_t * _MOST_LISTED, "ids"))
# STARTUPINFOEXW
_Start = _structure(
    (DWORD, "size"),
    (LPVOID, "reserved desktop title"),
    (DWORD, "x y width height columns rows fill flags"),
    (WORD, "show reserved_size"),
    (LPVOID, "reserved_data stdin stdout stderr attributes"),
)
# PROCESS_INFORMATION
_Started = _structure((HANDLE, "process thread"), (DWORD, "process_id thread_id"))


def new_event() -> int:
    """Once set, it stays so."""
    return int(_create_event(None, True, False, None))


def is_set(handle: int, milliseconds: int = 0) -> bool:
    """Of an event; or of a process, whether it has ended."""
    return bool(_wait(handle, milliseconds) == 0)


def exit_status(process: int) -> int:
    is_set(process, FOR_EVER)
    _exit_code(process, byref(status := DWORD()))
    return status.value


def claim_name(name: str) -> int | None:
    """A handle that keeps the name taken until it is closed or this process ends. None if it is taken already."""
    try:
        handle = _create_mutex(None, False, name)
    except PermissionError:  # Another user has it.
        return None
    if ctypes.get_last_error() != _ALREADY_EXISTS:
        return int(handle)
    close(handle)
    return None


class Job:
    """Processes that cannot leave it, and that Windows ends once this process does, however that comes about."""

    def __init__(self, memory: int) -> None:
        self._handle = _create_job(None, None)
        limits = _Limits(flags=_KILL_ON_CLOSE | _NO_CRASH_DIALOG | _LIMIT_JOB_MEMORY, job_memory=memory)
        _set_job(self._handle, _LIMITS, byref(limits), sizeof(limits))

    def start(
        self, command: Sequence[str], folder: str, environment: Mapping[str, str], handles: Sequence[int], flags: int
    ) -> int:
        """Return the process's handle. It inherits `handles` alone, the first three as its standard streams.

        `subprocess` could only move it into the job afterwards, and a referee killed in between would leave it behind.
        """
        inherited = (HANDLE * len(set(handles)))(*set(handles))
        job = HANDLE(self._handle)
        _new_attributes(None, 2, 0, byref(size := c_size_t()))
        attributes = ctypes.create_string_buffer(size.value)
        _new_attributes(attributes, 2, 0, byref(size))
        try:
            _set_attribute(attributes, 0, _HANDLE_LIST, inherited, sizeof(inherited), None, None)
            _set_attribute(attributes, 0, _JOB_LIST, byref(job), sizeof(job), None, None)
            start = _Start(size=sizeof(_Start), flags=subprocess.STARTF_USESTDHANDLES)
            start.stdin, start.stdout, start.stderr = handles[:3]
            start.attributes = ctypes.addressof(attributes)
            line = ctypes.create_unicode_buffer(subprocess.list2cmdline(command))
            block = ctypes.create_unicode_buffer("".join(f"{n}={value}\0" for n, value in sorted(environment.items())))
            flags |= _UNICODE_ENVIRONMENT | _EXTENDED_START
            _create_process(None, line, None, None, True, flags, block, folder, byref(start), byref(new := _Started()))
        finally:
            _drop_attributes(attributes)
        close(new.thread)
        return int(new.process)

    def cpu_seconds(self) -> float:
        used = self._query(_ACCOUNTING, _Accounting())
        return int(used.user + used.kernel) / _TICKS_A_SECOND

    def process_ids(self) -> list[int]:
        found = self._query(_PROCESS_IDS, _ProcessIds())
        return list(found.ids[: found.listed])

    def kill(self) -> None:
        _end_job(self._handle, 1)

    def close(self) -> None:
        close(self._handle)

    def _query(self, kind: int, answer: Any) -> Any:
        """It fails only for more processes than the answer has room for, and then fills that room."""
        _query_job(self._handle, kind, byref(answer), sizeof(answer), None)
        return answer
