import hashlib
import secrets
from datetime import timedelta

from django.utils import timezone
from django.utils.crypto import salted_hmac

from runs.models import Token, User

USE_NOTED_EVERY = timedelta(minutes=5)


def new_secret(user: User, form_token: str | None = None, name: str | None = None) -> str:
    """The same for one showing of a form, whose own random token is never stored."""
    seed = repr((user.pk, form_token or secrets.token_hex(), name))
    return f"szd_{salted_hmac('api-token', seed, algorithm='sha256').hexdigest()[:48]}"


def exists(secret: str) -> bool:
    return Token.objects.filter(digest=_digest(secret)).exists()


def create(user: User, name: str, secret: str = "") -> str:
    secret = secret or new_secret(user)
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
    """A fast hash is enough for a secret that cannot be guessed."""
    return hashlib.sha256(secret.encode()).hexdigest()
