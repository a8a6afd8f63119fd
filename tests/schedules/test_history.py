import pytest

from runs.schedules.changes import history
from runs.schedules.changes.history import Snapshot
from tests.schedules.test_changes import root

NO_DATA = Snapshot(None)


def whole(**staff):
    return Snapshot(root({"rows": [{"name": name, "staff": n} for name, n in staff.items()]}))


def partial(**staff):
    return Snapshot(whole(**staff).root, is_partial=True)


def tags(listed):
    return Snapshot(root({"name": "A", "tags": listed}))


BOTH = whole(A=1, B=2)
STORIES = {
    "a partial run": ([BOTH, partial(A=1), partial(), BOTH], {}),
    "no data": ([BOTH, NO_DATA, Snapshot(root({})), Snapshot(root({"rows": None})), BOTH], {}),
    "a long gap": ([BOTH, *[NO_DATA] * 20, BOTH], {}),
    "a partial start": ([partial(A=1), BOTH, BOTH], {}),
    "an empty start": ([NO_DATA, BOTH], {}),
    "changed across a gap": (
        [BOTH, partial(A=1), whole(A=1, B=3), whole(A=1, B=3)],
        {2: ["changed"]},
    ),
    "changed in a partial run": ([BOTH, partial(A=5), whole(A=5, B=2)], {1: ["changed"]}),
    "removed across a gap": ([BOTH, partial(A=1), whole(A=1), whole(A=1)], {2: ["removed"] * 2}),
    "added in a partial run": ([whole(A=1), partial(B=2), NO_DATA, BOTH], {1: ["added"] * 2}),
    "removed and back": ([BOTH, whole(A=1), NO_DATA, BOTH], {1: ["removed"] * 2, 3: ["added"] * 2}),
    "not found for long": ([BOTH, *[whole(A=1, B=None)] * 8, BOTH], {}),
    "found at last": ([whole(A=None), whole(A=1), whole(A=1)], {1: ["found"]}),
    "emptied across a gap": (
        [tags(["x"]), tags(None), tags([]), tags(None), tags([])],
        {2: ["removed"]},
    ),
    "never any": ([tags(None), tags([])], {}),
}


@pytest.mark.parametrize(("results", "expected"), STORIES.values(), ids=STORIES)
def test_a_gap_is_no_change_and_hides_none(results, expected):
    told = {
        at: [change.kind for change in history.news(results[at], reversed(results[:at])).changes]
        for at in range(1, len(results))
    }
    assert {at: kinds for at, kinds in told.items() if kinds} == expected
