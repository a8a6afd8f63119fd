"""What templates can call."""

from datetime import datetime, timedelta
from decimal import Decimal
from typing import Any

from django.conf import settings
from django.contrib.messages import get_messages
from django.http import HttpRequest
from django.utils import timezone
from django_htmx.jinja import htmx_script
from jinja2 import Environment
from markupsafe import Markup

from runs.evidence.findings import VERDICTS
from runs.forms.schema_editor import CONFLICT
from runs.models import Connection
from runs.recurrence import RUNS_A_MONTH
from runs.results import links
from runs.schemas import builder
from runs.services import addresses, health, notices, spending
from runs.views import wording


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


def environment(**options: Any) -> Environment:
    env = Environment(**options, trim_blocks=True, lstrip_blocks=True)
    env.filters.update(when=when, duration=duration, money=money, counted=count)
    env.globals.update(
        field_types=builder.TYPES,
        schema_conflict=CONFLICT,
        price=spending.price,
        get_messages=get_messages,
        htmx_script=htmx_script,
        is_sandbox=lambda: settings.SANDBOX,
        links=links,
        load_connection=Connection.load,
        now=timezone.now,
        problem=health.problem,
        runs_a_month=RUNS_A_MONTH,
        unread_notices=notices.unread,
        verdicts=VERDICTS,
        site=addresses.site,
        wording=wording,
    )
    return env


def admin_context(request: HttpRequest) -> dict[str, Any]:
    return {"is_sandbox": lambda: Connection.load().answers_are_invented}
