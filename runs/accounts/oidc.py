"""OpenID Connect's code flow, by mozilla-django-oidc. Import it only when a provider is set.

That library reads fixed settings, so this gives it the provider's discovery document instead. It
also checks a token's issuer and audience, which the library leaves out.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import jwt
import requests
from django.conf import settings
from django.core.exceptions import SuspiciousOperation
from django.http import HttpRequest, HttpResponse
from mozilla_django_oidc.auth import OIDCAuthenticationBackend
from mozilla_django_oidc.views import OIDCAuthenticationRequestView

from runs.accounts import people
from runs.accounts.identities import Claims
from runs.core.refusal import Refused

TIMEOUT_SECONDS = 5
CLOCK_SKEW_SECONDS = 60

Json = dict[str, Any]


class ProviderError(Exception):
    """It did not answer, or not as it should. The text is for the log."""


def start(request: HttpRequest) -> HttpResponse:
    with _talking_to_provider():
        response: HttpResponse = _Start(_discover()).get(request)
    return response


def finish(request: HttpRequest) -> tuple[Claims, str]:
    """Who came back from the provider, and the page that they were going to."""
    begun = request.session.get("oidc_states", {}).pop(request.GET.get("state"), None)
    request.session.modified = True
    if (error := request.GET.get("error")) == "access_denied":  # Some send that with no state.
        raise Refused("You cancelled, or your provider does not let you use seltzdash.")
    if begun is None:
        raise Refused("That sign-in has expired, or began in another browser. Start it again.")
    if error:
        raise ProviderError(f"{error}: {request.GET.get('error_description', '')}")
    with _talking_to_provider():
        claims = _Backend(_discover()).authenticate(
            request, nonce=begun["nonce"], code_verifier=begun["code_verifier"]
        )
    if not isinstance(claims, Claims):
        raise ProviderError("It sent no code.")
    return claims, request.session.pop("oidc_login_next", None) or settings.LOGIN_REDIRECT_URL


@contextmanager
def _talking_to_provider() -> Iterator[None]:
    malformed = (LookupError, TypeError, ValueError, AttributeError)
    try:
        yield
    except (OSError, jwt.PyJWTError, SuspiciousOperation, *malformed) as error:
        raise ProviderError(f"{type(error).__name__}: {error}") from error


def _discover() -> Json:
    """Asked each time: an outage then shows on a page of ours, and not as the browser's error."""
    address = f"{settings.OIDC_ISSUER}/.well-known/openid-configuration"
    reply = requests.get(address, timeout=TIMEOUT_SECONDS)
    reply.raise_for_status()
    found = reply.json()
    if found["issuer"].rstrip("/") != settings.OIDC_ISSUER:
        raise ProviderError(f"It calls itself {found['issuer']}. Check SELTZDASH_OIDC_ISSUER.")
    methods = found.get("token_endpoint_auth_methods_supported", [])
    return {
        "ISSUER": found["issuer"],
        "OIDC_OP_AUTHORIZATION_ENDPOINT": found["authorization_endpoint"],
        "OIDC_OP_TOKEN_ENDPOINT": found["token_endpoint"],
        "OIDC_OP_USER_ENDPOINT": found.get("userinfo_endpoint"),
        "OIDC_OP_JWKS_ENDPOINT": found["jwks_uri"],
        "OIDC_TOKEN_USE_BASIC_AUTH": "client_secret_post" not in methods,
        "OIDC_RP_CLIENT_ID": settings.OIDC_CLIENT_ID,
        "OIDC_RP_CLIENT_SECRET": settings.OIDC_CLIENT_SECRET,
        "OIDC_RP_SIGN_ALGO": "RS256",  # The one that every provider must offer.
        "OIDC_RP_SCOPES": "openid email profile",
        "OIDC_USE_PKCE": True,
        "OIDC_TIMEOUT": TIMEOUT_SECONDS,
        "OIDC_AUTHENTICATION_CALLBACK_URL": "sso_callback",
    }


class _Discovered:
    def __init__(self, options: Json) -> None:
        self.options = options
        super().__init__()

    def get_settings(self, name: str, default: object = None) -> Any:
        return self.options.get(name, default)


class _Start(_Discovered, OIDCAuthenticationRequestView):  # type: ignore[misc]
    pass


class _Backend(_Discovered, OIDCAuthenticationBackend):  # type: ignore[misc]
    def retrieve_matching_jwk(self, token: str) -> jwt.PyJWK:
        """A provider with one key need not name it, where the library insists."""
        reply = requests.get(self.OIDC_OP_JWKS_ENDPOINT, timeout=TIMEOUT_SECONDS)
        reply.raise_for_status()
        keys = jwt.PyJWKSet.from_dict(reply.json())
        key_id = jwt.get_unverified_header(token).get("kid")
        return keys[key_id] if key_id else keys.keys[0]

    def get_payload_data(self, token: str, key: jwt.PyJWK) -> Json:
        return jwt.decode(
            token,
            key,
            algorithms=[self.OIDC_RP_SIGN_ALGO],
            audience=self.OIDC_RP_CLIENT_ID,
            issuer=self.options["ISSUER"],
            leeway=CLOCK_SKEW_SECONDS,
            options={"require": ["exp", "sub"]},
        )

    def get_or_create_user(self, access_token: str, id_token: str, payload: Json) -> Claims:
        """The library's last step. `identities.admit` chooses the account."""
        profile = payload
        if "email_verified" not in payload and self.OIDC_OP_USER_ENDPOINT:
            profile = self.get_userinfo(access_token, id_token, payload)
        if not 0 < len(payload["sub"]) <= 255 or profile["sub"] != payload["sub"]:
            raise ProviderError("It named no one subject.")
        email, name = profile.get("email") or "", " ".join((profile.get("name") or "").split())
        # Outside ASCII, two addresses can share one lower case.
        is_usable = email.isascii() and people.is_address(email)
        is_verified = is_usable and profile.get("email_verified") in (True, "true")
        return Claims(
            settings.OIDC_ISSUER,
            payload["sub"],
            email.lower() if is_verified else "",
            name if name.isprintable() else "",
        )
