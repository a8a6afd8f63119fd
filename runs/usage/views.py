from datetime import timedelta

from django import forms
from django.http import HttpResponse
from django.shortcuts import render

from runs.core import spending
from runs.core.http import Request
from runs.models import Team, User
from runs.usage import totals


class MonthForm(forms.Form):
    month = forms.DateField(input_formats=["%Y-%m"])


def show(request: Request) -> HttpResponse:
    form, current, team = MonthForm(request.GET), spending.this_month(), Team.load()
    month = form.cleaned_data["month"] if form.is_valid() else current
    month = max(min(month, current), current.replace(year=2000))
    context = {
        "month": month,
        "earlier": month - timedelta(days=1),
        "later": spending.next_month(month) if month < current else None,
        "usage": totals.of(month),
        "team": team,
        "people": {user.pk: (user, spending.limit_of(user, team)) for user in User.objects.all()},
    }
    return render(request, "usage/usage.html", context)
