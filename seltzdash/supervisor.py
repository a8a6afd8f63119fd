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
        stop(list(children.values()))


def stop(children: list[subprocess.Popen[bytes]]) -> None:
    for number in STOP_SIGNALS:
        signal.signal(number, signal.SIG_IGN)
    for child in children:
        child.terminate()
    deadline = time.monotonic() + GRACE_SECONDS
    for child in children:
        with contextlib.suppress(subprocess.TimeoutExpired):
            child.wait(max(0, deadline - time.monotonic()))
        # The whole group: a web server that was killed leaves its workers on the port.
        with contextlib.suppress(ProcessLookupError, PermissionError):
            os.killpg(child.pid, signal.SIGKILL)
        child.wait()


if __name__ == "__main__":
    sys.exit(supervise(json.loads(sys.argv[1])))
