"""Each stored page goes to the run that bears its cost: in a batch, the first that cites it."""

import json
import re
from collections import defaultdict
from typing import Any

from django.db import migrations, models
from django.db.models.functions import Cast, Substr

MARKER = re.compile(r"[\[【]([0-9^ ,;，、–—-]{1,200})[\]】]")
RANGE = re.compile(r"([0-9]{1,6})(?: ?[-–—] ?([0-9]{1,6}))?")


def objects(value: Any) -> list[dict[str, Any]]:
    return [each for each in value if isinstance(each, dict)] if isinstance(value, list) else []


def addresses(reply: str) -> tuple[set[str], set[str]]:
    """Those that a run cites, and all that it lists."""
    try:
        output = dict(json.loads(reply, strict=False, parse_int=str)["output"])
    except (ValueError, KeyError, TypeError, RecursionError):
        return set(), set()
    listed = objects(output.get("sources"))
    cited = [
        c for field in objects(output.get("grounding")) for c in objects(field.get("citations"))
    ]
    ids = {str(citation.get("source_id")) for citation in cited}
    for low, high in RANGE.findall(" ; ".join(MARKER.findall(str(output.get("text"))))):
        ids.update(map(str, range(int(low), min(int(high or low), int(low) + 50) + 1)))
    cited += [source for source in listed if str(source.get("id")) in ids]
    return {page(source) for source in cited}, {page(source) for source in listed}


def page(source: dict[str, Any]) -> str:
    return str(source.get("url")).partition("#")[0].strip()


def fill(apps: Any, editor: Any) -> None:
    pages = apps.get_model("runs", "StoredPage").objects
    own_run = Cast(Substr("scope", len("run ") + 1), models.BigIntegerField())
    pages.filter(run=None, scope__startswith="run ").update(run=own_run)
    for scope in list(pages.filter(run=None).values_list("scope", flat=True).distinct()):
        runs = apps.get_model("runs", "Run").objects.filter(batch=scope.removeprefix("batch "))
        checked = runs.exclude(source_check=None).order_by("id").values_list("id", "body__reply")
        citing, listing = dict[str, int](), dict[str, int]()
        for run_id, reply in checked.iterator(200):
            # A reply that stores its schema apart holds this character in its place.
            found = addresses((reply or "").replace("\x01", "null"))
            for first, urls in zip((citing, listing), found, strict=True):
                for url in urls:
                    first.setdefault(url, run_id)
        any_run, by_run = runs.order_by("id").values_list("id", flat=True)[0], defaultdict(list)
        for pk, url in pages.filter(scope=scope).values_list("pk", "url"):
            by_run[citing.get(url.strip()) or listing.get(url.strip()) or any_run].append(pk)
        for run_id, ids in by_run.items():
            for at in range(0, len(ids), 500):
                pages.filter(pk__in=ids[at : at + 500]).update(run=run_id)


class Migration(migrations.Migration):
    dependencies = [("runs", "0016_notifications_follow_their_work")]
    operations = [migrations.RunPython(fill, migrations.RunPython.noop)]
