import calendar
from datetime import time
from typing import Any

from django import forms
from django.http import QueryDict

from runs.core import permissions
from runs.core.forms import time_zone_choices
from runs.evidence.budgets import PAGES_OF_A_ROW, BudgetForm
from runs.models import Schedule
from runs.schedules import alerts
from runs.schedules.recurrence import RUNS_A_MONTH


class ScheduleForm(BudgetForm):
    every = forms.ChoiceField(choices=[(name, name.capitalize()) for name in RUNS_A_MONTH])
    weekday = forms.TypedChoiceField(label="On", choices=enumerate(calendar.day_name), coerce=int)
    day = forms.IntegerField(label="On day", min_value=1, max_value=31)
    at = forms.TimeField(widget=forms.TimeInput({"type": "time"}, "%H:%M"))
    time_zone = forms.ChoiceField(label="Time zone", choices=time_zone_choices)
    only_changes = forms.BooleanField(required=False)
    threshold = forms.IntegerField(label="A number must move by (%)", min_value=0, max_value=1000)
    # Only what was offered and left unticked is muted, so a column that is added later alerts.
    offered = forms.Field(required=False, widget=forms.MultipleHiddenInput)
    watched = forms.Field(required=False, widget=forms.CheckboxSelectMultiple)
    recipients = forms.TypedMultipleChoiceField(required=False, coerce=int)

    def __init__(self, data: QueryDict | None, schedule: Schedule) -> None:
        if data:  # A field that the chosen frequency hides stays as it was, whatever it holds.
            data = data.copy()
            for name, every in (("weekday", "weekly"), ("day", "monthly")):
                if data.get("every") != every:
                    data[name] = str(getattr(schedule, name))
            data.setdefault("threshold", str(schedule.threshold))
        if schedule.table_id:
            self.usual_pages = PAGES_OF_A_ROW
        self.watchable = alerts.watchable(schedule)
        team = permissions.readers(schedule.subject.project).order_by("username")
        self.team = {str(user.pk): str(user) for user in team}
        kept = ("every", "weekday", "day", "at", "only_changes", "threshold", "check_budget")
        initial = {name: getattr(schedule, name) for name in kept} | {
            "time_zone": schedule.owner.zone.key,
            "watched": [key for key in self.watchable if key not in schedule.muted],
            "recipients": [str(user.pk) for user in alerts.people(schedule)],
        }
        super().__init__(data, initial=initial)
        self.fields["recipients"].choices = self.team.items()  # type: ignore[attr-defined]

    def clean(self) -> dict[str, Any]:
        data = self.cleaned_data
        unticked = set(data.pop("offered") or ()) - set(data.pop("watched") or ())
        return data | {"muted": [key for key in self.watchable if key in unticked]}


DEFAULTS = {"every": "weekly", "at": time(8)}
