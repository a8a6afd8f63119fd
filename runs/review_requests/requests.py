"""Asking a colleague to review a run or table. Only the two of them see it or are told of it."""

from dataclasses import dataclass
from datetime import timedelta

from django.core.exceptions import PermissionDenied
from django.db.models import F, Q, QuerySet
from django.utils import timezone
from django.utils.text import Truncator

from runs.core import permissions
from runs.core.lock import mark_changed, write_lock
from runs.core.refusal import Refused
from runs.models import ReviewRequest, Run, Table, User
from runs.models.prepared import prepared
from runs.notifications import inbox

State = ReviewRequest.State
DONE_IS_SHOWN_FOR = timedelta(days=7)
MAX_NAME = 120


@dataclass(frozen=True, slots=True)
class Shown:
    request: ReviewRequest
    can_be_done: bool
    """Its reviewer may still see the work, and review."""


def reviewers(work: Run | Table) -> list[User]:
    people = filter(permissions.can_submit, permissions.readers(work.project))
    return sorted(people, key=lambda person: str(person).casefold())


@prepared
def _any_request(kind: str, work_id: int) -> QuerySet[ReviewRequest, tuple[int]]:
    return ReviewRequest.objects.filter(**{kind: work_id}).values_list("id")[:1]


def for_page(user: User, work: Run | Table) -> list[Shown]:
    """What this person asked or was asked: the open ones, and those done lately."""
    if not _any_request(work._meta.model_name, work_id=work.pk):
        return []
    own = work.review_requests.filter(Q(asked_by=user) | Q(reviewer=user))
    found = list(own.select_related("asked_by", "reviewer"))
    inbox.mark_read(user, path=work.get_absolute_url())
    able, lately = reviewers(work), timezone.now() - DONE_IS_SHOWN_FOR
    latest = {(r.asked_by, r.reviewer): r for r in found if r.state != State.WITHDRAWN}.values()
    return [Shown(r, r.reviewer in able) for r in latest if not r.closed_at or r.closed_at > lately]


def ask(user: User, work: Run | Table, reviewer: User, note: str) -> None:
    permissions.require_submitter(user)
    with write_lock():
        work = type(work).objects.get(pk=work.pk)  # It may have moved to another project.
        if reviewer == user or reviewer not in reviewers(work):
            raise Refused(f"Nothing was sent: {reviewer} cannot review this. Choose someone else.")
        if work.review_requests.filter(asked_by=user, reviewer=reviewer, state=State.OPEN).exists():
            raise Refused(f"Nothing was sent: you have asked {reviewer}, and that is still open.")
        work.review_requests.create(asked_by=user, reviewer=reviewer, note=note)
        _tell(reviewer, f"{user} asks you to review", work, note)


def finish(user: User, request: ReviewRequest, reply: str) -> None:
    require_reviewer(user, request)
    with write_lock():
        request.refresh_from_db()
        if request.state == State.WITHDRAWN:
            raise Refused(f"Nothing was sent: {request.asked_by} has withdrawn this request.")
        if request.state == State.OPEN:
            _close(request, State.DONE, reply)
            _tell(request.asked_by, f"{user} has reviewed", request.work, reply)
        elif reply not in ("", request.reply):
            raise Refused("This reply was not sent: you have already marked the review as done.")


def withdraw(user: User, request: ReviewRequest) -> None:
    if user != request.asked_by:
        raise PermissionDenied("Only whoever asked for a review can withdraw the request.")
    with write_lock():
        request.refresh_from_db()
        if request.state == State.DONE:
            raise Refused(f"It was not withdrawn: {request.reviewer} has already reviewed it.")
        if request.state == State.OPEN:
            _close(request, State.WITHDRAWN)
            _tell(request.reviewer, f"{user} no longer needs your review of", request.work)


def require_reviewer(user: User, request: ReviewRequest) -> None:
    permissions.require_submitter(user)
    if user != request.reviewer:
        raise PermissionDenied("Only whoever was asked for a review can mark it as done.")


def _close(request: ReviewRequest, state: State, reply: str = "") -> None:
    request.state, request.reply, request.closed_at = state, reply, timezone.now()
    request.save()


def _tell(user: User, words: str, work: Run | Table, detail: str = "") -> None:
    """By a notification, and on the work's open pages."""
    title = f"{words} “{Truncator(str(work)).chars(MAX_NAME)}”"
    inbox.post(
        user, inbox.Message(title, detail, work.get_absolute_url(), about=work), to_team=False
    )
    type(work).objects.filter(pk=work.pk).update(revision=F("revision") + 1)
    mark_changed()
