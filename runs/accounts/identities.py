"""Whom single sign-on lets in, and as which account."""

from dataclasses import dataclass

from django.conf import settings

from runs.accounts import invitations, people
from runs.core.lock import write_lock
from runs.core.refusal import Refused
from runs.models import Identity, Role, User

DEACTIVATED = "Your account here is deactivated. An admin can change that."


@dataclass(frozen=True, slots=True)
class Claims:
    issuer: str
    subject: str
    verified_email: str
    """Empty unless the provider vouches for it."""
    name: str


def admit(claims: Claims, signed_in: User | None) -> User:
    """Only the first sign-in goes by the address. Later ones go by issuer and subject."""
    with write_lock():
        known = Identity.objects.filter(issuer=claims.issuer, subject=claims.subject).first()
        user = known.user if known else _account_for(claims, signed_in)
        if not user.is_active:
            raise Refused(DEACTIVATED)
        if signed_in and user != signed_in:
            raise Refused("That sign-in belongs to another account here. Sign out to use it.")
        if not known:
            _bind(user, claims)
    return user


def _account_for(claims: Claims, signed_in: User | None) -> User:
    if not (email := claims.verified_email):
        raise Refused(
            "Your provider did not confirm your e-mail address. Verify it there, or ask an admin "
            "for a link with which to choose a password."
        )
    if invited := User.objects.filter(sso_email__iexact=email).first():
        return invited
    claimants = User.objects.filter(people.claiming(email))
    if claimants.filter(is_active=False).exists():
        raise Refused(DEACTIVATED)
    if signed_in:
        if signed_in not in claimants:
            raise Refused(f"Your provider knows you as {email}. Save that under Account first.")
        return signed_in  # They have shown that they hold both the account and the address.
    name, _, domain = email.rpartition("@")
    may_have_left = people.deactivated_without_address().filter(username__iexact=name).exists()
    if domain not in settings.OIDC_DOMAINS or may_have_left:
        raise Refused(f"{email} has not been invited. Ask an admin to invite that address.")
    if claimants.exists():
        # It may be anyone's. If it is theirs, a second account would outlive its deactivation.
        raise Refused(
            f"An account here gives {email} as its address, but nobody has confirmed that. If it "
            "is yours, sign in with its password and connect single sign-on under Account. If "
            "not, ask an admin to invite you."
        )
    return people.add(people.Person(claims.name[: people.MAX_NAME], email), Role.VIEWER)


def _bind(user: User, claims: Claims) -> None:
    if user.identities.filter(issuer=claims.issuer).exists():
        raise Refused(
            f"The account for {claims.verified_email} is connected to someone else at your "
            "provider. An admin can disconnect it."
        )
    user.identities.create(issuer=claims.issuer, subject=claims.subject)
    User.objects.filter(pk=user.pk).update(sso_email=claims.verified_email)
    if invitations.is_newcomer(user):
        user.invitations.all().delete()
