"""The invented companies and markets, generated from a seed once in each process."""

import tomllib
from datetime import date, timedelta
from functools import cache
from itertools import product
from pathlib import Path
from random import Random
from typing import Any

Facts = dict[str, Any]
"""What is known of a company, a deal or a market. An unknown fact has no key."""

DATA = Path(__file__).with_name("data")
SEED = 1
SCALES = [("smaller", "lowest tier"), ("mid-sized", "middle tier"), ("larger", "top tier")]


def read(name: str) -> dict[str, Any]:
    return tomllib.loads((DATA / f"{name}.toml").read_text(encoding="utf-8"))


PARTS, GIVEN = read("parts"), read("companies")
SECTORS = {sector["industry"]: sector for sector in read("sectors")["sector"]}
NAMED = [company["name"] for company in GIVEN["named"]]


@cache
def companies() -> dict[str, Facts]:
    """By name, with the named six first. Shared, so never change it."""
    dice = Random(SEED)
    words = list(map("".join, product(PARTS["name_starts"].split(), PARTS["name_ends"].split())))
    dice.shuffle(words)
    investors = [f"{words.pop()} {_pick(dice, PARTS['investor_kinds'])}" for _ in range(30)]
    everyone = list(GIVEN["named"])
    for industry, sector in SECTORS.items():
        # Spread among the first twenty, so that the first table that anyone makes meets them all.
        flawed = GIVEN["flawed"] if industry == "energy storage" else []
        places = {3 * place + 2: company for place, company in enumerate(flawed)}
        for place in range(sector["size"]):
            everyone.append(_basics(dice, sector, words, places.get(place, {})))
    for number, company in enumerate(everyone):
        peers = [c for c in everyone if c["industry"] == company["industry"] and c is not company]
        company |= {"number": number, "competitors": [c["name"] for c in dice.sample(peers, 3)]}
        company |= _details(dice, company) | _funding(dice, company, investors)
        company["acquisitions"] = [
            deal
            | {"acquirer": company["name"], "competitors": company["competitors"]}
            | {"number": number + place, "motive": _in_turn("motive", number + place)}
            for place, deal in enumerate(company.get("acquisitions", []))
        ]
    return {company["name"]: company for company in everyone}


@cache
def markets() -> dict[str, Facts]:
    dice, found = Random(SEED), {}
    for industry, sector in SECTORS.items():
        members = by_revenue([c for c in companies().values() if c["industry"] == industry])
        found[industry] = sector | {
            "number": 0,
            "competitors": [company["name"] for company in members[:5]],
            "market_size": rounded(1.7 * sum(company.get("revenue", 0) for company in members)),
            "later_growth": round(sector["market_growth"] * 0.6, 1),
            "home": dice.choice(list(PARTS["places"])),
            "home_share": dice.randint(31, 48),
        }
    return found


def by_revenue(group: list[Facts]) -> list[Facts]:
    return sorted(group, key=lambda company: -company.get("revenue", 0))


def rounded(amount: float) -> int:
    """To three figures, so that every spelling of it is exact."""
    return int(float(f"{amount:.3g}"))


def person(dice: Random) -> str:
    start, end = _pick(dice, PARTS["surname_starts"]), _pick(dice, PARTS["surname_ends"])
    return f"{_pick(dice, PARTS['first_names'])} {start}{end}"


def _basics(dice: Random, sector: Facts, words: list[str], given: Facts) -> Facts:
    country = dice.choice(list(PARTS["places"]))
    revenue = rounded(10 ** dice.uniform(7.3, 9.4))
    facts = {
        "name": f"{words.pop()} {_pick(dice, sector['name_kinds'])}",
        "industry": sector["industry"],
        "product": f"{dice.choice(sector['goods'])} for {dice.choice(sector['buyers'])}",
        "city": dice.choice(PARTS["places"][country]),
        "country": country,
        "founded": dice.randint(1988, 2012) if revenue > 3e8 else dice.randint(2006, 2020),
        "ceo": person(dice),
        "employees": revenue // dice.randint(170_000, 330_000),
        "listed": dice.random() < (0.75 if revenue > 3e8 else 0.1),
    }
    if given or facts["listed"] or dice.random() < 0.88:  # Some private firms do not say.
        growth = round(dice.gauss(sector["market_growth"], 11), 1) or 0.1
        facts |= {"revenue": revenue, "growth": growth}
    if revenue > 2e8 and dice.random() < 0.5:
        target = f"{words.pop()} {_pick(dice, PARTS['target_kinds'])}"
        price = rounded(revenue * dice.uniform(0.04, 0.3))
        facts["acquisitions"] = [{"target": target, "date": _day(dice, 2024, 2), "price": price}]
    return facts | given


def _details(dice: Random, company: Facts) -> Facts:
    size, kinds = _size(company), SECTORS[company["industry"]]["product_kinds"].split()
    brand = _pick(dice, PARTS["brands"])
    return {
        "scale": SCALES[(size > 1e8) + (size > 6e8)],
        "founded_on": _day(dice, company["founded"], 1),
        "website": f"https://www.{company['name'].split()[0].lower()}.example",
        "products": [f"{brand} {kind}" for kind in dice.sample(kinds, dice.randint(2, 3))],
        "profitable": dice.random() < (0.85 if size > 3e8 else 0.4),
        "exports": dice.randint(12, 74),
        "backlog": rounded(size * dice.uniform(0.4, 1.8)),
        **{key: _in_turn(key, company["number"]) for key in ("strength", "plan", "risk")},
    }


def _funding(dice: Random, company: Facts, investors: list[str]) -> Facts:
    amount = rounded(_size(company) * dice.uniform(0.1, 0.5))
    private = f"Series {dice.choice('BCD')} round" if company["founded"] > 2005 else "growth round"
    return {
        "last_round": "share placing" if company["listed"] else private,
        "last_round_amount": amount,
        "last_round_date": _day(dice, 2023, 3),
        "funding": rounded(amount * dice.uniform(1.4, 3.5)),
        "investors": dice.sample(investors, dice.randint(2, 4)),
    }


def _in_turn(kind: str, number: int) -> tuple[str, ...]:
    """Not by chance, which would repeat a phrase within a few paragraphs."""
    phrases = PARTS["phrases"][kind]
    return tuple(phrases[number % len(phrases)])


def _size(company: Facts) -> int:
    return int(company.get("revenue") or company["employees"] * 250_000)


def _day(dice: Random, first_year: int, years: int) -> date:
    return date(first_year, 1, 1) + timedelta(dice.randrange(365 * years))


def _pick(dice: Random, words: str) -> str:
    return dice.choice(words.split())
