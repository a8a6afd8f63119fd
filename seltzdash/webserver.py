"""Granian, given a host, a port and the numbers of processes and of threads in each."""

import sys
from typing import Any

from granian.constants import Interfaces
from granian.log import LogLevels
from granian.server import MPServer


class Server(MPServer):
    def _spawn_workers(self, spawn_target: Any, target_loader: Any) -> None:
        """One worker needs no process to watch over it, which with its helper takes 40 MB."""
        if self.workers > 1:
            super()._spawn_workers(spawn_target, target_loader)  # type: ignore[no-untyped-call]
        else:
            self._spawn_worker(0, spawn_target, target_loader).inner.run()
            self.signal_handler_interrupt()  # type: ignore[no-untyped-call]


if __name__ == "__main__":
    host, port, workers, threads = sys.argv[1], *map(int, sys.argv[2:])
    Server(
        "seltzdash.wsgi:application",
        host,
        port,
        interface=Interfaces.WSGI,
        workers=workers,
        blocking_threads=threads,
        workers_kill_timeout=3,
        log_level=LogLevels.error,
    ).serve()
