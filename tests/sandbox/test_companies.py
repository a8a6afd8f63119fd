import os
import re
import subprocess
import sys
from datetime import date

import pytest

from runs.sandbox import corpus
from tests.sandbox.conftest import FIND, record, table
from tests.support.processes import ROOT

STRINGS = {"type": "array", "items": {"type": "string"}}


@pytest.fixture
def names(data):
    return lambda query: [row["name"] for row in data(query, table("name"))["rows"] or []]


def test_each_company_is_found_by_its_own_first_word(data):
    everyone = corpus.companies()
    assert len(everyone) == 200
    assert [data(name.split()[0], record("name"))["name"] for name in everyone] == list(everyone)


def test_every_process_generates_the_same_companies_without_django():
    code = (
        "import sys; from runs.sandbox import corpus, server; assert 'django' not in sys.modules;"
        "print(ascii(corpus.companies()))"
    )
    environment = os.environ | {"PYTHONHASHSEED": "7"}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=ROOT, env=environment)
    assert printed.decode().strip() == ascii(corpus.companies())


@pytest.mark.parametrize(
    "more",
    [
        "{find}. Leave out these, which we already have: {names}",
        "{find}\n\nLeave out these, which we already have:\nAcme Foods Inc.; {names}",
        "{find}, excluding {names}",
        "{find} other than {names}.",
        "{find}, except for {names}",
        "{find}, not including {names}; Brambleworth Energy",
        "Find 20 companies other than {names} in energy storage",
    ],
)
def test_asking_for_more_gives_others(names, more):
    first = names(FIND)
    second = names(more.format(find=FIND, names="; ".join(first)))
    assert len({*first, *second}) == 40
    assert {corpus.companies()[name]["industry"] for name in first + second} == {"energy storage"}


def test_a_sector_runs_out(names):
    everyone = names("List 99 energy storage firms")
    assert len(everyone) == 44 and names(f"{FIND}, excluding {', '.join(everyone)}") == []


@pytest.mark.parametrize(
    "query",
    [
        "Who runs Muddlesum Power, one of the companies in energy storage?",
        "Is Odile Fenwhistle of Saltmere on the board of Muddlesum Power?",
        "Excluding tax, what does Muddlesum Power earn?",
    ],
)
def test_a_name_outweighs_the_other_words(data, query):
    assert data(query, record("name")) == {"name": "Muddlesum Power"}


@pytest.mark.parametrize(
    "query",
    [
        *("Who is the CEO of Siemens?", "Siemens Energy", "Acme Logistics"),
        *("Find Tesla's rivals in energy storage", "Which companies has Microsoft bought?"),
        "Find 20 companies in quantum computing",
    ],
)
def test_a_real_company_gets_no_invented_answer(answer, query):
    output = answer(query, record("ceo", rows={"items": record("name")})).output
    assert (output.structured, output.sources) == ('{"ceo": null, "rows": null}', [])


def test_each_kind_of_field(answer, data):
    schema = record(
        *("summary", "funding", "lastRoundDate", "founded_date", "website", "profitable"),
        revenue={"type": "string"},
        investors=STRINGS,
        products={"type": "string"},
        competitors={"items": record("name", "ceo")},
        acquisitions=STRINGS,
    )
    found = data("Quillfeather", schema)
    assert re.fullmatch(
        r"Quillfeather Robotics, .* robots for small warehouses\.", found["summary"]
    )
    assert found["revenue"] == "$2.4bn" and found["funding"] > 10**6
    assert date.fromisoformat(found["lastRoundDate"]) > date.fromisoformat(found["founded_date"])
    assert found["website"] == "https://www.quillfeather.example"
    assert isinstance(found["profitable"], bool) and " and " in found["products"]
    assert found["investors"] == corpus.companies()["Quillfeather Robotics"]["investors"]
    assert found["acquisitions"] == ["Gearwhittle Labs", "Tinwren Sensors"]
    rival = found["competitors"][0]
    assert rival["ceo"] == corpus.companies()[rival["name"]]["ceo"]
    grounding = answer("Quillfeather", schema).output.grounding
    assert grounding["investors.1"][0].url.endswith("/quillfeather-robotics-funding")


def test_the_pages_that_old_runs_cite_still_open(http):
    slugs = [
        f"{name.lower().replace(' ', '-')}-{page}"
        for name in corpus.NAMED
        for page in ("profile", "annual-results")
    ]
    slugs += [
        "quillfeather-robotics-buys-gearwhittle-labs",
        "quillfeather-robotics-buys-tinwren-sensors",
        "brambleworth-energy-buys-eddyvane-marine",
        "zephyrquay-logistics-buys-mooringbird-depots",
    ]
    assert [http.get(f"/pages/{slug}").status_code for slug in slugs] == [200] * 16
