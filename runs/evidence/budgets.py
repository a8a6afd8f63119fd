"""A check that starts when its run finishes: the most that it may cost, and how that is asked."""

from decimal import Decimal
from typing import Any

from django import forms
from django.conf import settings
from django.db.models import QuerySet

from runs.core import lifecycle
from runs.core.forms import DollarsField
from runs.models import Run

# How many pages the form offers to pay for. A row's answer cites fewer than a report.
PAGES_OF_A_RUN = 40
PAGES_OF_A_ROW = 10
MAX_BUDGET = Decimal(100)


def parse(typed: str) -> Decimal:
    least = settings.SELTZ_PAGE_PRICE
    field = DollarsField(min_value=least, max_value=MAX_BUDGET)
    try:
        return Decimal(field.clean(typed)).quantize(Decimal("0.01"))
    except forms.ValidationError:
        raise forms.ValidationError(
            f"Give the most that the check may cost in dollars and cents, from {least:.2f} "
            f"to {MAX_BUDGET}."
        ) from None


def lower(runs: QuerySet[Run], budget: Decimal) -> None:
    """Inside `write_lock`, for checks that have not started. Nothing is reserved for a rise."""
    lifecycle.update(
        runs.filter(check_reserved__gt=budget), check_budget=budget, check_reserved=budget
    )


class BudgetForm(forms.Form):
    """A tick and an amount, given and cleaned as one `check_budget`, which is 0 if unticked."""

    usual_pages = PAGES_OF_A_RUN
    check_sources = forms.BooleanField(required=False)
    check_budget = forms.CharField(required=False)

    def get_initial_for_field(self, field: forms.Field, field_name: str) -> Any:
        budget = self.initial.get("check_budget")
        if field_name == "check_sources":
            return bool(budget)
        if field_name == "check_budget":
            return f"{budget or self.usual_pages * settings.SELTZ_PAGE_PRICE:.2f}"
        return super().get_initial_for_field(field, field_name)

    @property
    def typed_budget(self) -> str:
        """A script may send the tick alone."""
        return str(self.data.get("check_budget", self["check_budget"].initial))

    def clean_check_budget(self) -> Decimal:
        return parse(self.typed_budget) if self.cleaned_data.pop("check_sources") else Decimal(0)
