import hashlib
import secrets
from datetime import timedelta

from django.utils import timezone

from runs.models import Token, User

USE_NOTED_EVERY = timedelta(minutes=5)


def create(user: User, name: str) -> str:
    secret = f"szd_{secrets.token_hex(24)}"
    Token.objects.create(user=user, name=name, digest=_digest(secret), ending=secret[-4:])
    return secret


def revoke(user: User, token_id: int) -> None:
    user.tokens.filter(pk=token_id).delete()


def authenticate(secret: str) -> User | None:
    valid = Token.objects.filter(digest=_digest(secret), user__is_active=True)
    token, now = valid.select_related("user").first(), timezone.now()
    if token and (token.used_at is None or now - token.used_at > USE_NOTED_EVERY):
        Token.objects.filter(pk=token.pk).update(used_at=now)
    return token.user if token else None


def _digest(secret: str) -> str:
    """A fast hash is enough for 192 random bits."""
    return hashlib.sha256(secret.encode()).hexdigest()
