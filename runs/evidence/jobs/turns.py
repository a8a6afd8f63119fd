"""People take turns, and so do each person's checks. A turn costs a few index look-ups."""

from typing import Any, NamedTuple

from django.db.models import QuerySet


class Turn(NamedTuple):
    asked_by_id: int
    scope: str


class Turns:
    def __init__(self) -> None:
        self._person, self._scopes = 0, dict[int, str]()

    def take(self, waiting: QuerySet[Any]) -> Turn | None:
        if (person := _after(waiting, "asked_by_id", self._person)) is None:
            return None
        theirs = waiting.filter(asked_by_id=person)
        if (scope := _after(theirs, "scope", self._scopes.get(person, ""))) is None:
            return None
        self._person, self._scopes[person] = person, scope
        return Turn(person, scope)


def _after(rows: QuerySet[Any], field: str, last: object) -> Any:
    """The next value of the field, going round."""
    values = rows.order_by(field).values_list(field, flat=True)
    following = values.filter(**{f"{field}__gt": last}).first()
    return values.first() if following is None else following
