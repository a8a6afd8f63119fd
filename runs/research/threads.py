"""A run, and the follow-ups that lead from it."""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace

from django.db.models import Count, Sum

from runs.core import lifecycle, permissions, submit
from runs.core.lock import write_lock
from runs.evidence import current, reading, reviews
from runs.models import FollowUp, Run, User
from runs.research import background


@dataclass(frozen=True, slots=True)
class Thread:
    runs: list[tuple[Run, int]]
    """In reading order, each with its depth."""
    follow_ups: dict[int, FollowUp]

    def leading_to(self, run: Run) -> list[Run]:
        """Oldest first, and without the run itself."""
        by_id, found = {each.id: each for each, _ in self.runs}, list[Run]()
        while (link := self.follow_ups.get(run.id)) and link.parent_id in by_id:
            found.insert(0, run := by_id[link.parent_id])
        return found


def of(user: User, run: Run) -> Thread:
    if run.thread is None:
        return Thread([(run, 0)], {})
    runs = permissions.runs(user).filter(thread=run.thread).select_related("owner").in_bulk()
    follow_ups = FollowUp.objects.in_bulk(runs)
    children = defaultdict[int | None, list[Run]](list)
    for run_id, each in sorted(runs.items()):
        link = follow_ups.get(run_id)
        children[link.parent_id if link and link.parent_id in runs else None].append(each)
    return Thread(list(_in_order(children)), follow_ups)


def _in_order(children: dict[int | None, list[Run]]) -> Iterator[tuple[Run, int]]:
    waiting = [(run, 0) for run in reversed(children[None])]
    while waiting:
        yield (entry := waiting.pop())
        waiting += [(child, entry[1] + 1) for child in reversed(children[entry[0].id])]


def version(run: Run) -> object:
    """Moves when any run of its thread does."""
    members = Run.objects.filter(thread=run.thread)
    return run.thread and [*members.aggregate(n=Count("id"), sum=Sum("revision")).values()]


def query_for(user: User, parent: Run, question: str, passage: str, claims: Collection[int]) -> str:
    thread, assessments = of(user, parent), reviews.assessments_of(parent)
    result = current.result(reading.result_of(parent), assessments)
    earlier = background.Earlier(
        questions=[
            link.question if (link := thread.follow_ups.get(run.id)) else run.body.query
            for run in (*thread.leading_to(parent), parent)
        ],
        claims=result.report.claims,
        wrong=current.wrong_claims(result.report.claims, assessments),
        values=result.fields.values if result.fields else [],
    )
    return background.compose(question, earlier, passage, claims)


def follow_up(
    user: User, parent: Run, asked: submit.RunRequest, question: str, passage: str
) -> Run:
    with write_lock():
        asked = replace(asked, title=question, project=parent.current_project())
        run = submit.submit(user, asked)[0]
        join(run, FollowUp(parent=parent, question=question, passage=passage))
    return run


def join(run: Run, link: FollowUp) -> None:
    """Inside `write_lock`."""
    FollowUp.objects.create(
        run=run, parent=link.parent, question=link.question, passage=link.passage
    )
    run.thread = link.parent.thread or link.parent.id
    lifecycle.update(Run.objects.filter(pk__in=[run.id, link.parent.id]), thread=run.thread)
