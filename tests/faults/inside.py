"""The part of the fault run that needs the database. It runs inside `seltzdash shell`."""

import json
from collections import Counter, defaultdict
from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from runs.core import release
from runs.core.lock import write_lock
from runs.core.submit import RunRequest, submit
from runs.evidence import checks
from runs.models import ACTIVE, Cell, Check, Run, Schedule, Slice, StoredPage, Team, User
from runs.schedules import slots, work

BUDGET = 5 * settings.SELTZ_PAGE_PRICE


def dump():
    runs = Run.objects.select_related("body", "owner").prefetch_related("transitions")
    scopes, lost, recorded = defaultdict(set), Counter(), Counter()
    for page in StoredPage.objects.defer("text"):
        scopes[page.url].add(page.scope)
        lost[page.url] += int(page.lost_cost / settings.SELTZ_PAGE_PRICE)
        recorded[page.url] += int(page.cost / settings.SELTZ_PAGE_PRICE)
    return {
        "runs": [
            {
                "url": run.get_absolute_url(),
                "owner": str(run.owner),
                "status": run.status,
                "seltz_id": run.seltz_id,
                "query": run.body.query,
                "envelope": run.body.envelope,
                "in_table": bool(run.batch_id),
                "steps": [step.status for step in run.transitions.all()],
            }
            for run in runs
        ],
        "pages": {"asked": {url: len(scopes[url]) for url in scopes}, "lost": lost},
        "recorded pages": recorded,
        "stuck checks": _checks_under_way(),
        "empty cells": Cell.objects.filter(is_empty=True).count(),
    }


def _checks_under_way():
    ordered = Run.objects.filter(check_reserved__gt=0, held_because="")
    return ordered.count() + Check.objects.exclude(asked_at=None).count() + Slice.objects.count()


def state():
    """What is left to do, how many of Seltz's runs we hold, and how many pages are in."""
    active = Run.objects.filter(status__in=ACTIVE, held_because="").count()
    due = Schedule.objects.filter(next_at__lte=timezone.now(), paused_because="").count()
    settled = StoredPage.objects.filter(due_at=None).count()
    return active + due + _checks_under_way(), Run.objects.exclude(seltz_id=None).count(), settled


def add_schedules(person, questions):
    Team.change(person_limit=None)
    owner, far_off = User.objects.get(username=person), timezone.now() + timedelta(hours=12)
    for question in questions:
        draft = Schedule(origin=submit(owner, RunRequest(question))[0], owner=owner)
        slots.create(draft, "UTC", [], every="daily", at=far_off.time(), check_budget=BUDGET)


def bring_slots_forward():
    """Stands in for the days passing. Returns the question of each slot that came due."""
    with write_lock():
        later = Schedule.objects.filter(next_at__gt=timezone.now(), paused_because="")
        idle = [schedule for schedule in later if not work.is_under_way(schedule)]
        Schedule.objects.filter(pk__in=[each.pk for each in idle]).update(next_at=timezone.now())
    return [schedule.run.body.query for schedule in idle]


def queue_work(person, questions):
    """Runs, checks and slots that a backup holds as still to do."""
    owner = User.objects.get(username=person)
    for question in questions:
        submit(owner, RunRequest(question, check_budget=BUDGET))
    unchecked = Run.objects.filter(status="completed", batch=None, source_check=None)
    for run in list(unchecked[: len(questions)]):
        checks.start(owner, run, checks.estimate_for(run, checks.pages_of(run)))
    return bring_slots_forward()


def release_held():
    return release.release(Run.objects.all(), User.objects.get(username="admin"))


def run(function, arguments):
    print(json.dumps(globals()[function](*arguments)))
