"""A form acts only on what its sender saw, and only once.

Each carries a token, new for each showing, and what it showed: a price, a version. If either has
moved, nothing happens. A repeat (double click, reload, Back) leads to the first result. A script
that posts neither is taken at its word.
"""

import html
import json
import secrets
from collections.abc import Callable
from decimal import Decimal

from django.conf import settings
from django.contrib import messages
from django.forms import BaseForm
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, resolve_url
from django.utils.safestring import mark_safe

from runs.core.lock import write_lock
from runs.core.refusal import Refused
from runs.core.submit import submission_key
from runs.models import Submission

Shown = dict[str, str]
"""By the name that people know it by. Values made by `version` are compared, but not quoted."""

HIGHEST_PRICE = "highest price"


class Stale(Refused):
    pass


def version(*parts: object) -> str:
    return f"#{_digest(parts)[:16]}"


def price(amount: Decimal) -> Shown:
    return {"price": f"${amount:,.2f}"}


def highest_price(amount: Decimal) -> Shown:
    """For a quote of "at most", which may fall without harm."""
    return {HIGHEST_PRICE: price(amount)["price"]}


def price_list() -> Shown:
    """For a form on which the person chooses among prices."""
    return {"price list": version(settings.SELTZ_PRICES, settings.SELTZ_PAGE_PRICE)}


def inputs(request: HttpRequest, shown: Shown | None = None) -> str:
    """For the template, inside the form."""
    token, seen = request.POST.get("token") or secrets.token_hex(16), json.dumps(shown or {})
    return mark_safe(
        f'<input type="hidden" name="token" value="{html.escape(token)}">'
        f'<input type="hidden" name="seen" value="{html.escape(seen)}">'
    )


def press(
    request: HttpRequest, act: Callable[[], object], shown: Callable[[], Shown] = dict
) -> HttpResponse:
    """For a button. `act` returns where to go next, and `shown` reads the present state afresh."""
    return _once(request, None, act, shown)


def submit(
    request: HttpRequest,
    form: BaseForm,
    act: Callable[[], object],
    shown: Callable[[], Shown] = dict,
) -> HttpResponse | None:
    """The same for a form that holds typed text. None if it must be shown again."""
    if not form.is_bound:
        return None
    try:
        if form.is_valid():
            return _once(request, form.cleaned_data, act, shown)
        _require_unchanged(request, shown)
    except Refused as refusal:
        form.add_error(None, str(refusal))
    return None


def earlier(request: HttpRequest, typed: object = None) -> HttpResponse | None:
    """Where this form led, if it has acted. For a form that its own action makes invalid."""
    done = Submission.objects.filter(key=_key(request, typed)).first()
    if done and "HX-Request" not in request.headers:
        messages.info(request, "That form was sent before, and has acted only once.")
    return redirect(done.led_to) if done else None


def _key(request: HttpRequest, typed: object) -> str:
    place = request.path, request.GET.get("key")
    return _digest(
        (request.user.pk, place, request.POST.get("token"), request.POST.get("seen"), typed)
    )


def _once(
    request: HttpRequest, typed: object, act: Callable[[], object], shown: Callable[[], Shown]
) -> HttpResponse:
    with write_lock():
        if done := earlier(request, typed):
            return done
        _require_unchanged(request, shown)
        led_to = resolve_url(act())  # type: ignore[arg-type]
        if request.POST.get("token"):
            Submission.objects.create(key=_key(request, typed), led_to=led_to)
    return redirect(led_to)


def _require_unchanged(request: HttpRequest, shown: Callable[[], Shown]) -> None:
    if "seen" not in request.POST:
        return
    try:
        seen = dict(json.loads(request.POST["seen"]))
    except (ValueError, TypeError, RecursionError):
        seen = {}
    changes = [
        f"the {name} has changed"
        if now.startswith("#") or name not in seen
        else f"the {name} went from {seen[name]} to {now}"
        for name, now in shown().items()
        if seen.get(name) != now and not (name == HIGHEST_PRICE and _is_below(now, seen.get(name)))
    ]
    if changes:
        raise Stale(
            f"Nothing was done or spent: {' and '.join(changes)} since you last saw it. "
            "Look again, and then repeat it if you still want to."
        )


def _is_below(now: str, seen: object) -> bool:
    try:
        lower, higher = (Decimal(str(each).lstrip("$").replace(",", "")) for each in (now, seen))
        return lower < higher
    except ArithmeticError:
        return False


def _digest(parts: object) -> str:
    # A stored object goes by its id, because its name can change.
    return submission_key(
        json.dumps(parts, default=lambda part: getattr(part, "pk", None) or repr(part))
    )
