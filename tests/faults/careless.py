"""seltzdash without its protections.

A call whose outcome is unknown is simply sent again, and a restored backup goes unnoticed.
"""

from celery.signals import worker_init

from runs.seltz import errors
from runs.seltz.client import Client
from seltzdash.cli import main


def careless(call):
    def wrapped(*args):
        try:
            return call(*args)
        except errors.Uncertain as error:
            raise errors.Unreachable(error.message) from None

    return wrapped


@worker_init.connect
def never_recover(**_):
    from runs.worker import recovery  # Only now is Django set up.

    recovery.check_for_restore = recovery.after_silence = lambda *_, **__: None


Client.create, Client.fetch = careless(Client.create), careless(Client.fetch)
main()
