"""The environment variables of a bot. None of the organiser's gets through, but the two search paths."""

import os

from arena.runner.launch import Launch

_FIXED = {
    "LANG": "C.UTF-8",
    "USER": "bot",
    "PYTHONHASHSEED": "0",
    "PYTHONUTF8": "1",
    "JOBLIB_MULTIPROCESSING": "0",  # scikit-learn's n_jobs then runs in the bot's own process.
    # Threads and allocation arenas would use up the memory limit, and the bot has one core.
    **dict.fromkeys(("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "MALLOC_ARENA_MAX"), "1"),
}
JAVA_BANNER = b"Picked up JAVA_TOOL_OPTIONS: "
"""How the line starts with which every JVM answers the options below."""


def clean_environment() -> dict[str, str]:
    """For every process that arena starts."""
    return {name: os.environ[name] for name in ("PATH", "LD_LIBRARY_PATH") if name in os.environ} | _FIXED


def bot_environment(launch: Launch) -> dict[str, str]:
    """What one bot or build gets besides."""
    own = {"HOME": launch.folder, "TMPDIR": launch.folder}
    if launch.address:
        own["ARENA_ADDRESS"] = launch.address
    if launch.confinement.has_a_layer:
        own["ARENA_SANDBOX"] = "1"
    if launch.command:
        own["JAVA_TOOL_OPTIONS"] = _java_options(launch)
    return own


def _java_options(launch: Launch) -> str:
    """Left alone, a JVM sizes its heap and its threads by the host, and prints its errors on standard output."""
    return (
        f"-XX:+IgnoreUnrecognizedVMOptions -XX:MaxRAM={launch.memory_mb}m -XX:MaxRAMPercentage=60 "
        "-XX:ActiveProcessorCount=1 -XX:-UsePerfData -XX:+DisplayVMOutputToStderr -XX:+SuppressFatalErrorMessage "
        f'-Xlog:disable -Xlog:all=warning:stderr "-Djava.io.tmpdir={launch.folder}" "-Duser.home={launch.folder}"'
    )
