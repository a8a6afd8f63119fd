"""Usage as a table for billing: one header, then lines whose last amount adds up to the total."""

from collections.abc import Iterator
from decimal import Decimal

from django.urls import reverse

from runs.models import SeltzHealth, User
from runs.usage import charges, lines
from runs.usage.charges import Part
from runs.usage.names import PARTS, PRIVATE, Names
from runs.usage.selection import Selection

HEADER = [
    *("Date", "Project", "Person", "Table", "Run", "Effort", "Outcome", "Link"),
    *(f"{PARTS[part]} (USD)" for part in Part),
    *("Estimated cost (USD)", "Note"),
]
ESTIMATE = "Estimate from list prices"
SANDBOX = "Sandbox: nothing was billed"


def grid(user: User, selection: Selection, site_url: str) -> Iterator[list[str]]:
    names, runs_url = Names(user), site_url + reverse("run_list")
    note = f"{ESTIMATE}. {SANDBOX}" if SeltzHealth.load().uses_sandbox else ESTIMATE
    yield HEADER
    for line in lines.every(charges.seen_by(user, selection)):
        if line.run:  # `reverse` would take longer than all the rest of a line.
            run = [line.title, names.effort(line.effort), line.outcome, f"{runs_url}{line.run}/"]
        else:
            run = ["", "", "", site_url + reverse("table", args=[line.table])]
        amounts = (*(line.amounts.get(part, Decimal(0)) for part in Part), line.cost)
        whose = names.project(line.project), names.person(line.person), line.table_name or ""
        yield [str(line.day), *whose, *run, *(f"{amount:.2f}" for amount in amounts), note]
    if private := charges.private_line(selection, charges.hidden_from(user, selection)):
        yield ["", PRIVATE, *[""] * (len(HEADER) - 4), f"{private:.2f}", note]
