"""A value that is on the page, but may mean something else there, goes to a person."""

import json

import pytest

from runs.evidence.matching.judge import judge
from runs.results import fields
from runs.seltz.envelope import Output, Source


def findings(data, page, question=""):
    values = fields.read(Output("", json.dumps(data), [], {"": [Source(1, "u")]})).values
    return judge(values, lambda url: (1, page), question)


@pytest.mark.parametrize("record", [{}, {"name": "Acme"}])
@pytest.mark.parametrize(
    ("field", "value", "page"),
    [
        ("city", "Reading", "Acme makes hinges. Continue reading"),
        ("city", "Reading", "[Continue Reading](/more)"),
        ("city", "Reading", "CONTINUE READING"),
        ("city", "Reading", "Reading time: 4 minutes"),
        ("city", "Reading", "Reading the accounts, one worries."),
        ("city", "Nice", "Nice to see Acme grow."),
        ("city", "Paris", "Acme hired Paris Hilton."),
        ("customer", "Target", "Acme missed its target."),
        ("customer", "Target", "Target audience: builders"),
        ("customer", "Target", "Analysts Raise Price Target"),
        ("customer", "Best Buy", "Acme's hinge is the best buy."),
        ("offices", 5, "Acme's offices grew by 5%."),
        ("offices", 5, "Acme charges $5 at its offices."),
        ("offices", "5", "Acme grew 5 per cent."),
        ("offices", 5, "Acme opened its offices 5 years ago."),
        ("offices", 5, "Acme has 12 offices and 5 employees."),
        ("offices", 5, "| Offices | Staff |\n|-|-|\n| 12 | 5 |"),
        ("offices", 5, "Acme is rated 4 out of 5."),
        ("employees", 500, "Acme is a Fortune 500 company with many employees."),
        ("employees", 500, "Fortune 500 employees like Acme."),
        ("employees", 500, "Acme's staff joined the S&P 500."),
        ("employees", 500, "Acme is among the top 500 by staff."),
        ("employees", 4200, "Acme has 4,200 customers."),
        ("employees", 2015, "Acme hired its first employees in 2015."),
        ("employees", 2000, "Acme has 1900-2000 employees."),
        ("board_members", 9, "Acme's board members meet at 9 am."),
        ("boardMembers", 9, "Acme's board meets at 9 p.m. on Monday."),
        ("version", "3.10", "Acme released version 3.1 today."),
        ("version", "3.1", "Acme needs Python 3.10."),
        ("python", "3.10", "Acme needs Python 3.1."),
        ("founded", 1972, "Acme has 1,972 hinges."),
        ("founded", 1972, "Acme has 1972 employees."),
        ("growth", 12, "Acme's growth cost $12."),
        ("revenue", 5000000, "Acme raised $5 million."),
        ("revenue", "$1 million", "Acme had revenue of $5 million and a profit of $1 million."),
        ("revenue_usd", 5000000, "Acme had revenue of €5 million."),
        ("revenue", 5000000, "Acme has 5 million users."),
        ("ceo", "Jane Doe", "Jane Doe is Acme's CFO."),
    ],
)
def test_a_chance_match_goes_to_a_person_with_its_passage(record, field, value, page):
    finding = findings(record | {field: value}, page)[field]
    assert finding.verdict == "unchecked" and finding.match and finding.doubt


@pytest.mark.parametrize("record", [{}, {"name": "Acme"}])
@pytest.mark.parametrize(
    ("field", "value", "page"),
    [
        ("city", "Reading", "Continue reading\n\nAcme is based in Reading."),
        ("city", "Berlin", "Berlin-based Acme makes hinges."),
        ("city", "Berlin", "**Headquarters:** Berlin, Germany"),
        ("customer", "Target", "Acme sells to Target, and met its target."),
        ("customer", "Target", "Target buys Acme's hinges."),
        ("company", "Target", "US retailer Target Corporation said so."),
        ("industry", "Energy Storage", "Acme works in energy storage."),
        ("offices", 5, "Acme grew 5% and has five offices."),
        ("offices", 5, "| Offices | Staff |\n|-|-|\n| 5 | 12 |"),
        ("offices", 5, "Offices\n\n5"),
        ("locations", 42, "Acme runs 42 stores."),
        ("employees", 500, "Acme, a Fortune 500 company, employs 500 people."),
        ("employees", 500, "Acme has a workforce of 500 in Leeds."),
        ("employees", 500, "Today Acme has 500 full-time staff."),
        ("employee_count", 4200, "Acme beschäftigt rund 4.200 Mitarbeiter."),
        ("board_members", 9, "Acme's board has 9 directors."),
        ("growth", 5, "Acme grew by 5%."),
        ("deal_value", 4000000, "Acme was sold for $4m."),
        ("last_round", "Seed", "Acme closed a seed round."),
        ("unemployment", 5, "Unemployment stood at 5%."),
        ("capacity_mwh", 300, "The plant stores 300 MWh."),
        ("price", "6.5", "It costs $6.50."),
        ("price_per_month", 10, "Acme is $10 a month."),
        ("version", "3.10", "Acme needs Python 3.10."),
        ("funding", 50000000, "Acme raised $50 million at a $1 billion valuation."),
        ("valuation", 1000000000, "Acme raised $50 million at a $1 billion valuation."),
        ("ceo", "Jane Doe", "Jane Doe is the founder and CEO."),
        ("ceo", "Doe", "Acme CEO Doe said so."),
        ("founded", 1972, "Acme was set up in 1972-1973."),
        ("year", 1973, "It was built in 1972–73."),
        ("built", "1972", "It was built in 1972–1973."),
        ("date", "18 April 2015", "The fair ran 12-18 April 2015."),
        ("date", "2015-04-12", "The fair ran 12–18 April 2015."),
        ("date", "2015-04-18", "The fair ran April 12-18, 2015."),
        ("date", "2015-03-28", "The fair ran from 28 March to 3 April 2015."),
    ],
)
def test_a_true_match_is_found(record, field, value, page):
    assert findings(record | {field: value}, page)[field].verdict == "found"


@pytest.mark.parametrize(
    ("value", "page"),
    [
        (1972, "Call 555-1972-1973 or 1972-1234."),
        ("2015-04-15", "The fair ran 12-18 April 2015."),
        ("2015-12-28", "The fair ran 28 December - 3 January 2015."),
    ],
)
def test_only_the_ends_of_a_real_range_count(value, page):
    assert findings({"value": value}, page)["value"].verdict == "not-found"


@pytest.mark.parametrize(
    "page",
    [
        "Acme has 512 employees. Bolt has 340 employees.",
        "Acme Inc. has 512 employees, while Bolt Energy has 340.",
        "There are 512 employees at Acme and 340 at Bolt.",
        "Acme is old. It has 512 employees.\n\nBolt is new.\n\nIt has 340 employees.",
        "## Acme\n\nEmployees: 512\n\n## Bolt Energy\n\nEmployees: 340",
        "| Firm | Employees |\n|-|-|\n| Acme | 512 |\n| Bolt | 340 |",
        "| | Acme | Bolt |\n|-|-|-|\n| Employees | 512 | 340 |",
    ],
)
def test_a_value_counts_only_for_its_own_record(page):
    def verdicts(acme, bolt):
        rows = [{"name": "Acme Inc", "employees": acme}, {"name": "Bolt Energy", "employees": bolt}]
        found = findings({"rows": rows}, page)
        return [found[f"rows.{at}.employees"].verdict for at in (0, 1)]

    assert (verdicts(512, 340), verdicts(340, 512)) == (["found"] * 2, ["unchecked"] * 2)


def test_rows_of_one_company_are_told_apart_by_their_next_field():
    page = "Acme: Basic costs $10 and Pro costs $20.\n\nBeta: Basic costs $12."

    def verdicts(*prices):
        names = [("Acme", "Basic"), ("Acme", "Pro"), ("Beta", "Basic")]
        rows = [
            {"company": company, "plan": plan, "price": price}
            for (company, plan), price in zip(names, prices, strict=True)
        ]
        return {f.verdict for key, f in findings(rows, page).items() if key.endswith("price")}

    assert (verdicts(10, 20, 12), verdicts(12, 10, 20)) == ({"found"}, {"unchecked"})


@pytest.mark.parametrize(("record", "question"), [({"name": "Acme"}, ""), ({}, "How big is Acme?")])
def test_the_figure_of_a_company_outside_the_result_goes_to_a_person(record, question):
    page = "Acme has 512 employees, while its rival Bolt has 340 employees."
    own, other = (findings(record | {"staff": n}, page, question)["staff"] for n in (512, 340))
    assert (own.verdict, other.doubt) == ("found", "The page seems to say this of Bolt")


def test_the_chief_of_another_company_goes_to_a_person():
    found = findings({"name": "Acme", "ceo": "Jane Doe"}, "Bolt Energy CEO Jane Doe likes Acme.")
    assert found["ceo"].verdict == "unchecked"


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(("staff", "verdict"), [(512, "found"), (340, "unavailable")])
def test_a_value_may_be_on_the_page_that_could_not_be_read(order, staff, verdict):
    cited = {"": [Source(None, "read"), Source(None, "unread")][::order]}
    values = fields.read(Output("", json.dumps({"staff": staff}), [], cited)).values
    assert judge(values, {"read": (1, "It has 512 staff.")}.get)["staff"].verdict == verdict
