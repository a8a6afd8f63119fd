"""Which way a destination's address is served. Apprise is large, so it is loaded on first use."""

from runs.notifications import webhooks
from runs.notifications.post import Post


def is_usable(address: str) -> bool:
    from runs.notifications import apprise_services

    return webhooks.is_web_address(address) or apprise_services.knows(address)


def send(address: str, post: Post) -> None:
    """Or raise NotDelivered."""
    is_web = webhooks.is_web_address(address)
    if is_web and webhooks.chat_format(address):
        return webhooks.send(address, post)
    from runs.notifications import apprise_services

    # Apprise knows some pasted addresses too, such as Google Chat's, which take no plain JSON.
    if is_web and not apprise_services.knows(address):
        return webhooks.send(address, post)
    return apprise_services.send(address, post)
