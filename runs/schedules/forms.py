import calendar
from datetime import time

from django import forms
from django.http import QueryDict

from runs.core.forms import time_zone_choices
from runs.models import Schedule
from runs.schedules.recurrence import RUNS_A_MONTH


class ScheduleForm(forms.ModelForm[Schedule]):
    every = forms.ChoiceField(choices=[(name, name.capitalize()) for name in RUNS_A_MONTH])
    weekday = forms.TypedChoiceField(label="On", choices=enumerate(calendar.day_name), coerce=int)
    day = forms.IntegerField(label="On day", min_value=1, max_value=31)
    at = forms.TimeField(widget=forms.TimeInput({"type": "time"}, "%H:%M"))
    time_zone = forms.ChoiceField(label="Time zone", choices=time_zone_choices)

    class Meta:
        model = Schedule
        fields = ["every", "weekday", "day", "at", "only_changes"]

    def __init__(self, data: QueryDict | None, schedule: Schedule) -> None:
        if data:  # A field that the chosen frequency hides stays as it was, whatever it holds.
            data = data.copy()
            for name, every in (("weekday", "weekly"), ("day", "monthly")):
                if data.get("every") != every:
                    data[name] = str(getattr(schedule, name))
        super().__init__(data, instance=schedule, initial={"time_zone": schedule.owner.zone.key})


DEFAULTS = {"every": "weekly", "at": time(8)}
