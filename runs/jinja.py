"""What templates can call, and what every page is given. Templates make no queries."""

from datetime import datetime, timedelta
from decimal import Decimal
from functools import lru_cache
from typing import Any

from django.conf import settings
from django.contrib.messages import get_messages
from django.http import HttpRequest
from django.template.loader import render_to_string
from django.templatetags.static import static
from django.urls import reverse
from django.utils import timezone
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


def when(moment: datetime) -> Markup:
    """A time that reads well as it is. The page's script makes it relative and local."""
    local = moment.astimezone(timezone.get_default_timezone())
    return Markup(
        f'<time datetime="{moment.isoformat(timespec="seconds")}">{local:%d %b %Y, %H:%M %Z}</time>'
    )


def duration(span: timedelta) -> str:
    minutes, seconds = divmod(max(0, round(span.total_seconds())), 60)
    if minutes >= 60:
        return f"{minutes // 60} h {minutes % 60} min"
    return f"{minutes} min {seconds} s" if minutes else f"{seconds} s"


def money(amount: Decimal) -> str:
    return f"${amount:,.2f}"


def count(number: int, noun: str, plural: str = "") -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"


def url(name: str, *args: object, **query: object) -> str:
    return reverse(name, args=args, query=query) if query else _path(name, *map(str, args))


@lru_cache(1024)
def _path(name: str, *args: str) -> str:
    """A page has dozens, most of them the same each time."""
    return reverse(name, args=args)


def environment(**options: Any) -> Environment:
    env = Environment(**options, trim_blocks=True, lstrip_blocks=True)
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
        htmx_script=htmx_script,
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
        static=static,
        status_text=status_text,
        url=url,
    )
    return env


def page_context(request: HttpRequest) -> dict[str, Any]:
    user = request.user
    unread = inbox.unread(user) if isinstance(user, User) else 0
    return {"user": user, "unread": unread, "seltz": health.for_request(request)}


def admin_context(request: HttpRequest) -> dict[str, Any]:
    """Django's templates cannot include one of Jinja's."""
    context = {"request": request, "seltz": health.for_request(request)}
    return {"trouble_banner": Markup(render_to_string("core/trouble.html", context))}
