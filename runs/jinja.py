"""What templates can call, and what every page is given. Templates make no queries."""

import calendar
import functools
import operator
from collections.abc import MutableMapping
from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any
from urllib.parse import urlencode

from django.conf import settings
from django.contrib.messages import get_messages
from django.http import HttpRequest
from django.template.backends.utils import csrf_input
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.urls import reverse
from django.utils import timezone
from django.utils.functional import lazy
from django.utils.safestring import SafeString
from django_htmx.jinja import htmx_script
from jinja2 import Environment
from markupsafe import Markup

from runs.core import guard, health, permissions, spending
from runs.core.http import site_url
from runs.evidence import current
from runs.models import User
from runs.notifications import inbox
from runs.research import efforts, status_text
from runs.research.forms.schema_editor import CONFLICT
from runs.results import fields, links
from runs.schedules import slots
from runs.schedules.recurrence import RUNS_A_MONTH
from runs.schemas import builder

MONTHS = list(calendar.month_abbr)
_when_used = lazy(operator.call, SafeString)


def when(moment: datetime) -> Markup:
    """A time that reads well as it is. The page's script makes it relative and local."""
    at = moment.astimezone(timezone.get_default_timezone())
    # A list shows 50, and `strftime` takes three times as long.
    day, clock = f"{at.day:02} {MONTHS[at.month]} {at.year}", f"{at.hour:02}:{at.minute:02}"
    exact = moment.isoformat(timespec="seconds")
    return Markup(f'<time datetime="{exact}">{day}, {clock} {at.tzname()}</time>')


def duration(span: timedelta) -> str:
    minutes, seconds = divmod(max(0, round(span.total_seconds())), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"


def money(amount: Decimal) -> str:
    return f"${amount:,.2f}"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


@functools.lru_cache(512)
def _path(name: str, *args: object) -> str:
    return reverse(name, args=args)


def url(name: str, *args: object, **query: object) -> str:
    return _path(name, *args) + (f"?{urlencode(query, doseq=True)}" if query else "")


class _Environment(Environment):
    def make_globals(self, d: MutableMapping[str, Any] | None) -> MutableMapping[str, Any]:
        """A plain dict, because each import and include would copy Jinja's slow `ChainMap`."""
        return {**self.globals, **(d or {})}


def environment(**options: Any) -> Environment:
    env = _Environment(**options, trim_blocks=True, lstrip_blocks=True)
    env.filters.update(when=when, duration=duration, money=money, counted=count, label=fields.label)
    env.globals.update(
        can_manage=permissions.can_manage,
        can_submit=permissions.can_submit,
        field_types=builder.TYPES,
        get_messages=get_messages,
        corrections_notice=current.notice,
        remark_on=current.remark,
        guard=guard.inputs,
        shown_price=guard.price,
        shown_prices=guard.price_list,
        effort_name=efforts.name,
        has_key=not settings.SANDBOX,
        has_mail=lambda: bool(settings.EMAIL_HOST),
        has_sso=lambda: bool(settings.OIDC_ISSUER),
        htmx_script=functools.cache(htmx_script),
        links=links,
        local_date=timezone.localdate,
        max_fields=builder.MAX_FIELDS,
        now=timezone.now,
        page_price=lambda: settings.SELTZ_PAGE_PRICE,
        price=spending.price,
        problem=health.problem,
        rule_of=slots.rule_of,
        runs_a_month=RUNS_A_MONTH,
        schema_conflict=CONFLICT,
        site_url=site_url,
        static=functools.cache(static),
        status_text=status_text,
        url=url,
    )
    return env


def page_context(request: HttpRequest) -> dict[str, Any]:
    user = request.user
    unread = inbox.unread(user) if isinstance(user, User) else 0
    # Django's own would mask a new token for each of a page's forms.
    token = _when_used(functools.cache(lambda: csrf_input(request)))
    seltz = health.for_request(request)
    return {"user": user, "unread": unread, "seltz": seltz, "csrf_input": token}


def admin_context(request: HttpRequest) -> dict[str, Any]:
    """Django's templates cannot include one of Jinja's."""
    context = {"request": request, "seltz": health.for_request(request)}
    return {"trouble_banner": Markup(render_to_string("core/trouble.html", context))}
