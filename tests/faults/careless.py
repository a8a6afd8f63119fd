"""seltzdash without its protection: a create whose outcome is unknown is simply sent again."""

from runs.seltz import errors
from runs.seltz.client import Client
from seltzdash.cli import main

careful_create = Client.create


def careless_create(*args):
    try:
        return careful_create(*args)
    except errors.Uncertain as error:
        raise errors.Unreachable(error.message) from None


Client.create = careless_create
main()
