"""Right values on lifelike pages are found, and wrong ones planted among them are not."""

import json
import re
from dataclasses import replace

import pytest

from runs.evidence.matching import numbers
from runs.evidence.matching.judge import judge
from runs.evidence.matching.matcher import can_judge
from runs.evidence.matching.text import SearchableText
from runs.exactjson import Number
from runs.models import StoredPage
from runs.research.examples import EXAMPLES
from runs.results import fields

OF_OTHER_COMPANIES = {
    "city": r" of ([A-Z][\w ]+?) dates",
    "founded": r"from (\d{4})",
    "ceo": r"run by ([^.]+)\.",
    "employees": r"with ([\d,]+) on",
    "revenue": r"over (\S+ \w+),",
    "funding": r"raised (\S+ \w+)",
    "last_round_date": r" on (\w+ \w+,? \d{4})",
}


def swapped(values, distance, with_citation):
    by_keys = {value.keys: value for value in values}
    for value in values:
        table, row, *column = value.keys
        other = by_keys.get((table, (row + distance) % 20, *column))
        own = [v.data for v in values if v.keys[:3] == value.keys[:3]]
        if column != ["name"] and other and can_judge(other.data) and other.data not in own:
            sources = other.sources if with_citation else value.sources
            yield replace(value, data=other.data, sources=sources)


def from_the_same_page(values, pages, index):
    for value in values:
        _, text = pages.get(value.sources[0].url, (0, "")) if value.sources else (0, "")
        others = text.partition("## Around the sector")[2].partition("**Read next")[0]
        for data in re.findall(OF_OTHER_COMPANIES.get(value.keys[2], "(?!)"), others)[index:][:1]:
            amount = value.is_number and next(numbers.scan(SearchableText(data)))
            if (wrong := Number(str(int(amount.number))) if amount else data) != value.data:
                yield replace(value, data=wrong)


@pytest.mark.full
def test_only_the_right_values_are_found(finished, page, tick):
    run = finished(EXAMPLES[3].query, json.loads(EXAMPLES[3].output_schema))
    page.post(f"/runs/{run.id}/check/")
    tick(times=15)
    pages = {page.url: (page.pk, page.text) for page in StoredPage.objects.filter(error="")}
    values = fields.read(run.body.output).values

    def found(name, rounds):
        verdicts = []
        for planted in ({value.key: value for value in each} for each in rounds):
            findings = judge([planted.get(value.key, value) for value in values], pages.get)
            verdicts += [findings[key].verdict for key in planted if key in findings]
        print(f"{name}: {verdicts.count('found')} of {len(verdicts)}")
        assert len(verdicts) >= 280
        return verdicts.count("found")

    assert found("As answered", [values]) >= 231
    assert not found("Swapped", (swapped(values, n, False) for n in (1, 3, 7)))
    assert not found("Swapped with the citation", (swapped(values, n, True) for n in (1, 3, 7)))
    assert not found("From the same page", (from_the_same_page(values, pages, n) for n in range(3)))
