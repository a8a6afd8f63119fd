"""A large download is made by a child process at low priority, so that it slows no page.

The child is sent a view and its arguments. It answers with the status and headers, then the file.
"""

import pickle
import subprocess
import sys
import threading
import weakref
from collections.abc import Callable, Iterator
from io import BufferedReader
from typing import IO, Concatenate, ParamSpec, cast

from django.db import connection
from django.http import HttpResponseBase, StreamingHttpResponse

from runs.core.errors import error_page
from runs.core.http import Request

MAX_AT_ONCE = 4
"""In one web process, which has a thread for each."""
CHUNK_BYTES = 2**16

Arguments = ParamSpec("Arguments")
_slots = threading.BoundedSemaphore(MAX_AT_ONCE)


def in_child(
    view: Callable[Concatenate[Request, Arguments], HttpResponseBase],
    request: Request,
    *args: Arguments.args,
    **kwargs: Arguments.kwargs,
) -> HttpResponseBase:
    """The view gets the request's user, address and headers. It must not write or raise 404."""
    if connection.in_atomic_block:  # No other process sees what this one does.
        return view(request, *args, **kwargs)
    environ = {name: value for name, value in request.META.items() if isinstance(value, str)}
    job = pickle.dumps((view, environ, request.user, args, kwargs))
    if not _slots.acquire(blocking=False):
        refusal = error_page(
            503,
            "Other large exports are under way",
            f"{MAX_AT_ONCE} are made at a time. Reload this page in a minute to get yours.",
        )
        refusal["Retry-After"] = "60"
        return refusal
    child = _Child()
    try:
        status, headers = child.ask(job)
    except BaseException:
        child.close()
        raise
    return StreamingHttpResponse(child, status=status, headers=headers)


class _Child:
    """It holds a slot until it is closed, which Django does when a download ends or is dropped."""

    def __init__(self) -> None:
        self.started: list[subprocess.Popen[bytes]] = []
        self.close = weakref.finalize(self, _end, self.started)

    def ask(self, job: bytes) -> tuple[int, dict[str, str]]:
        command = [sys.executable, "-P", "-m", "runs.sharing.download_child"]
        self.process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        self.started.append(self.process)
        self.output = cast(BufferedReader, self.process.stdout)
        with cast(IO[bytes], self.process.stdin) as pipe:
            pipe.write(job)
        return cast(tuple[int, dict[str, str]], pickle.load(self.output))

    def __iter__(self) -> Iterator[bytes]:
        while chunk := self.output.read1(CHUNK_BYTES):
            yield chunk
        # The web server then breaks the connection, so that no browser keeps half a file.
        if self.process.wait():
            raise subprocess.CalledProcessError(self.process.returncode, self.process.args)


def _end(started: list[subprocess.Popen[bytes]]) -> None:
    try:
        for process in started:
            with process:  # Which closes its pipes, and waits for it.
                process.kill()
    finally:
        _slots.release()
