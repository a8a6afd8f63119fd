"""Run named commands together: stop them all on Ctrl-C, or when one of them dies.

`serve` replaces itself with this module, so that the process which only waits stays small.
"""

import contextlib
import ctypes
import json
import os
import signal
import subprocess
import sys
import time

GRACE_SECONDS = 10
WORKER_GRACE_SECONDS = 90  # A fetch in flight is paid for, and can take 80.
QUIET_SECONDS = 3
WAITING = (
    f"seltzdash: waiting up to {WORKER_GRACE_SECONDS} seconds for paid calls to Seltz. "
    "Ctrl-C stops at once, and their pages may then be billed again."
)
PR_SET_PDEATHSIG = 1
STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def end_with_parent() -> None:
    """Leave no orphan holding the port when the supervisor is killed outright."""
    if sys.platform == "linux":
        ctypes.CDLL(None).prctl(PR_SET_PDEATHSIG, signal.SIGTERM)


def supervise(commands: dict[str, list[str]]) -> int:
    for number in STOP_SIGNALS:
        if number != signal.SIGHUP or signal.getsignal(number) != signal.SIG_IGN:  # As by nohup.
            signal.signal(number, signal.default_int_handler)
    children: dict[str, subprocess.Popen[bytes]] = {}
    try:
        for name, command in commands.items():
            children[name] = subprocess.Popen(command, preexec_fn=end_with_parent, process_group=0)
        names, pid = {child.pid: name for name, child in children.items()}, 0
        while pid not in names:  # As a container's first process, we also inherit orphans.
            pid, status = os.wait()
        name, code = names[pid], os.waitstatus_to_exitcode(status)
        print(f"seltzdash: the {name} stopped (exit {code}). Stopping the rest.", file=sys.stderr)
        return 1
    except KeyboardInterrupt:
        return 0
    finally:
        stop(children)


def stop(children: dict[str, subprocess.Popen[bytes]]) -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    worker, sandbox = children.pop("worker", None), children.pop("sandbox", None)
    began = time.monotonic()
    for child in filter(None, [worker, *children.values()]):
        child.terminate()
    for child in children.values():
        end(child, began + GRACE_SECONDS)
    if worker:
        if not has_ended(worker, began + QUIET_SECONDS):
            with contextlib.suppress(OSError):  # The terminal may be gone.
                print(WAITING, file=sys.stderr, flush=True)
            signal.signal(signal.SIGINT, lambda *_: worker.kill())
        end(worker, began + WORKER_GRACE_SECONDS)
    if sandbox:  # Last, because the worker was waiting for its replies.
        sandbox.terminate()
        end(sandbox, time.monotonic() + GRACE_SECONDS)


def has_ended(child: subprocess.Popen[bytes], deadline: float) -> bool:
    with contextlib.suppress(subprocess.TimeoutExpired):
        child.wait(max(0, deadline - time.monotonic()))
    return child.returncode is not None


def end(child: subprocess.Popen[bytes], deadline: float) -> None:
    has_ended(child, deadline)
    # The whole group: a web server that was killed leaves its workers on the port.
    with contextlib.suppress(ProcessLookupError, PermissionError):
        os.killpg(child.pid, signal.SIGKILL)
    child.wait()


if __name__ == "__main__":
    sys.exit(supervise(json.loads(sys.argv[1])))
