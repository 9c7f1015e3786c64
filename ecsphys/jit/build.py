"""Compile modules of kernels in worker processes, behind a progress bar."""

import json
import os
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeElapsedColumn

from ecsphys.errors import CompileError
from ecsphys.jit.cache import no_compiler
from ecsphys.jit.targets import Target

Job = tuple[str, Target]

_MOST_WORKERS = 4


def build(jobs: list[Job], deliver: Callable[[Job, bytes], None]) -> None:
    """Compile each module for its target, and hand over the object code as it arrives."""
    # A frozen game's `sys.executable` is the game, which as a worker would start another.
    if getattr(sys, "frozen", False) or not find_spec("numba"):
        raise no_compiler(jobs[0][0])
    waiting = deque(jobs)
    workers = min(len(jobs), os.cpu_count() or 1, _MOST_WORKERS)
    columns = ("Compiling the ecsphys kernels, once", BarColumn(), MofNCompleteColumn())
    with (
        Progress(*columns, TimeElapsedColumn(), console=Console(stderr=True)) as progress,
        ThreadPoolExecutor(workers) as pool,
    ):
        task = progress.add_task("", total=len(jobs))

        def finish(job: Job, code: bytes) -> None:
            deliver(job, code)
            progress.advance(task)

        # Jobs come in layers, and neighbours share functions, which a worker compiles only once.
        ends = (waiting.popleft, waiting.pop)
        runs = [pool.submit(_work, ends[index % 2], finish) for index in range(workers)]
        try:
            for run in runs:
                run.result()
        finally:
            waiting.clear()


def _work(take: Callable[[], Job], finish: Callable[[Job, bytes], None]) -> None:
    # The worker must see this very copy of ecsphys, however it got onto the path.
    paths = [str(Path(__file__).parents[2]), *filter(None, sys.path)]
    environment = {**os.environ, "PYTHONPATH": os.pathsep.join(paths), "NUMBA_DISABLE_JIT": "0"}
    command = [sys.executable, "-P", "-m", "ecsphys.jit.backend"]
    pipe = subprocess.PIPE
    with (
        tempfile.TemporaryFile() as log,
        subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=log, env=environment) as worker,
    ):
        assert worker.stdin and worker.stdout
        while True:
            try:
                unit, _ = job = take()
            except IndexError:
                return
            with suppress(BrokenPipeError):
                worker.stdin.write(f"{json.dumps(job)}\n".encode())
                worker.stdin.flush()
            answer = worker.stdout.readline()
            if not answer.endswith(b"\n"):
                worker.wait()
                log.seek(0)
                cause = log.read().decode(errors="replace")[-4000:]
                raise CompileError(f"Could not compile {unit}:\n{cause}")
            finish(job, bytes.fromhex(answer.decode()))
