"""Which way a destination's address is served. Both are large, so they are loaded on first use."""

from runs.notifications.post import Post


def is_usable(address: str) -> bool:
    from runs.notifications import apprise_services, webhooks

    return webhooks.is_web_address(address) or apprise_services.knows(address)


def send(address: str, post: Post) -> None:
    """Or raise NotDelivered."""
    from runs.notifications import webhooks

    is_web = webhooks.is_web_address(address)
    if is_web and webhooks.chat_format(address):
        return webhooks.send(address, post)
    from runs.notifications import apprise_services

    # Apprise knows some pasted addresses too, such as Google Chat's, which take no plain JSON.
    if is_web and not apprise_services.knows(address):
        return webhooks.send(address, post)
    return apprise_services.send(address, post)
