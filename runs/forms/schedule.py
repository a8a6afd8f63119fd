import calendar
from datetime import time

from django import forms

from runs.forms.accounts import zone_choices
from runs.models import Schedule
from runs.recurrence import RUNS_A_MONTH


class ScheduleForm(forms.ModelForm[Schedule]):
    every = forms.ChoiceField(choices=[(name, name.capitalize()) for name in RUNS_A_MONTH])
    weekday = forms.TypedChoiceField(label="On", choices=enumerate(calendar.day_name), coerce=int)
    day = forms.IntegerField(label="On day", min_value=1, max_value=31)
    at = forms.TimeField(widget=forms.TimeInput({"type": "time"}, "%H:%M"))
    time_zone = forms.ChoiceField(label="Time zone", choices=zone_choices)

    class Meta:
        model = Schedule
        fields = ["every", "weekday", "day", "at", "only_changes"]


DEFAULTS = {"every": "weekly", "at": time(8)}
