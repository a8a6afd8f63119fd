import pytest

from runs.schedules.changes.significance import matters

PROSE = "Acme makes flow batteries for 40 grid operators and is led by Odile Fenwhistle."


@pytest.mark.parametrize(
    ("field", "old", "new", "expected"),
    [
        ("employees", "100", "109", False),
        ("employees", "100", "90", True),
        ("employees", "2000", "2010", False),
        ("employees", "0", "1", True),
        ("revenue", "$1.2 billion", "about $1,250 million", False),
        ("revenue", "$100", "€101", True),
        ("price", "$10 a month", "$10.50 a year", True),
        ("revenue_per_year", "500000", "510000", False),
        ("opened", "2019", "2020", True),
        ("opened", "28 March 2020", "29 March 2020", True),
        ("opened", "2020-03-28", "2020-03-29", True),
        ("zipCode", "94105", "94107", True),
        ("company_number", "12345678", "12345679", True),
        ("ceo", "Jon Smith", "Joan Smith", True),
        ("status", "Privately held", "Publicly held", True),
    ],
)
def test_only_a_measure_must_move_far(field, old, new, expected):
    assert matters(old, new, field, 10) == expected


@pytest.mark.parametrize(
    ("new", "expected"),
    [
        ("Led by Odile Fenwhistle, Acme builds flow batteries for forty grid operators.", False),
        (PROSE.replace("40", "41"), True),
        (PROSE.replace("Odile", "Wren"), True),
        (PROSE.replace("Acme", "Apex"), True),
        (PROSE.replace("makes", "no longer makes"), True),
        ("Acme sells home insurance through 40 banks and is run by Odile Fenwhistle.", True),
    ],
)
def test_reworded_prose_is_no_alert(new, expected):
    assert matters(PROSE, new, "description", 10) == expected
