"""A cited report in Markdown. Its length follows the question and the effort."""

from runs.sandbox import corpus
from runs.sandbox.corpus import Facts
from runs.sandbox.findings import findings
from runs.sandbox.sources import Sources
from runs.sandbox.spelling import in_report, listing
from runs.sandbox.topics import OF_COMPANY, STATED_IN, TOPICS, Topic

LEAD = "*A sandbox answer: every company, person and figure is invented. Seltz was not asked.*"
# No profile is begun past this many characters, which keeps the longest report under 40 KB.
ROOM = {"low": 10_000, "medium": 24_000, "high": 30_000, "max": 35_500}
MOST_ROWS = 50
HEADINGS = ["Business", "Results", "Funding", "Outlook"]
COLUMNS = {
    "city": "Based in",
    "ceo": "Chief executive",
    "revenue": "Revenue",
    "growth": "Growth",
    "employees": "Staff",
}
EXPECTED = {"revenue": "revenue figure", "employees": "headcount", "ceo": "chief executive"}


class Report:
    def __init__(self, known: dict[str, Facts], sources: Sources, effort: str) -> None:
        self.known, self.sources, self.effort = known, sources, effort
        self.parts = [LEAD]
        self.covered: dict[str, Facts] = {}

    def write(self, companies: list[Facts], by_name: bool) -> str:
        if not companies:
            return (
                f"{LEAD}\n\nNo sandbox page is about that, or none is left. The pages cover "
                f"invented companies in {listing(list(corpus.SECTORS))}, such as "
                f"{listing(corpus.NAMED)}."
            )
        if not by_name:
            self.overview(companies)
        elif len(companies) == 1:
            self.briefing(companies[0])
        else:
            self.profiles(companies, "##")
            self.table("Side by side", companies)
            self.summary(companies)
        if by_name and self.effort in ("high", "max"):
            self.rivals(companies)
        self.caveats()
        return "\n\n".join(self.parts)

    def briefing(self, company: Facts) -> None:
        self.covered[company["name"]] = company
        self.parts.append(f"# {company['name']}")
        for heading, topic in zip(HEADINGS, OF_COMPANY, strict=True):
            self.parts += [f"## {heading}", self.paragraph(topic, company)]
        if company["acquisitions"]:
            self.parts += ["## Acquisitions", self.deals(company)]
        self.market(company["industry"])
        if self.effort != "low":
            self.table("Against its rivals", [company, *self.competitors(company)])

    def overview(self, companies: list[Facts]) -> None:
        industry, *others = dict.fromkeys(company["industry"] for company in companies)
        title = "Companies in several sectors" if others else industry.capitalize()
        self.parts.append(f"# {title}")
        self.summary(companies)
        if not others:
            self.market(industry)
        self.table("The companies at a glance", corpus.by_revenue(companies))
        self.parts.append("## Profiles, largest first")
        self.profiles(corpus.by_revenue(companies), "###")

    def rivals(self, companies: list[Facts]) -> None:
        """The closest at high effort, and the whole sector at max."""
        rivals = [rival for company in companies for rival in self.competitors(company)]
        if self.effort == "max":
            industries = {company["industry"] for company in companies}
            peers = [c for c in self.known.values() if c["industry"] in industries]
            rivals += corpus.by_revenue(peers)
        if self.has_room():
            self.parts.append("## Competitors")
            self.profiles(
                list({c["name"]: c for c in rivals if c not in companies}.values()), "###"
            )

    def profiles(self, companies: list[Facts], level: str) -> None:
        for company in companies:
            if not self.has_room():
                self.parts.append("The remaining companies are not profiled, for reasons of space.")
                return
            self.covered[company["name"]] = company
            business, results, funding, outlook = (self.paragraph(t, company) for t in OF_COMPANY)
            self.parts += [f"{level} {company['name']}", business, f"{results} {funding}", outlook]
            self.parts += [self.deals(company)] if company["acquisitions"] else []

    def market(self, industry: str) -> None:
        market, survey, hurdles = corpus.markets()[industry], TOPICS["market"], TOPICS["hurdles"]
        self.parts += ["## The market", self.paragraph(survey, market)]
        self.parts += ["### What drives demand", self.points(survey, market, "drivers")]
        self.parts += ["### What holds it back", self.paragraph(hurdles, market)]
        self.parts.append(self.points(hurdles, market, "obstacles"))

    def table(self, heading: str, companies: list[Facts]) -> None:
        rows = [["Company", *COLUMNS.values()], ["---"] * 3 + ["---:"] * 3]
        for company in companies[:MOST_ROWS]:
            self.covered[company["name"]] = company
            rows.append([company["name"], *(self.cell(company, key) for key in COLUMNS)])
        self.parts += [f"## {heading}", "\n".join(f"| {' | '.join(row)} |" for row in rows)]

    def summary(self, companies: list[Facts]) -> None:
        if len(companies) > 1:
            self.parts += ["## Main findings", "\n".join(f"- {f}" for f in findings(companies))]

    def caveats(self) -> None:
        notes = [
            f"No {what} was found for {listing(names)}."
            for key, what in EXPECTED.items()
            if (names := [name for name, company in self.covered.items() if key not in company])
        ]
        notes += [
            f"{name} has a deliberate flaw: {company['flaw']}."
            for name, company in self.covered.items()
            if "flaw" in company
        ]
        if notes:
            self.parts += ["## Gaps and caveats", "\n".join(f"- {note}" for note in notes)]

    def paragraph(self, topic: Topic, subject: Facts) -> str:
        return " ".join(
            f"{text}{self.sources.marker(topic, subject, keys)}."
            for text, keys in topic.sentences("report", subject)
        )

    def points(self, topic: Topic, market: Facts, key: str) -> str:
        marker = self.sources.marker(topic, market)
        return "\n".join(f"- {point}{marker}." for point, _ in market[key])

    def deals(self, company: Facts) -> str:
        return "\n".join(f"- {self.paragraph(TOPICS['deal'], d)}" for d in company["acquisitions"])

    def cell(self, company: Facts, key: str) -> str:
        if key not in company:
            return "Not found"
        return in_report(key, company[key]) + self.sources.marker(STATED_IN[key], company, [key])

    def competitors(self, company: Facts) -> list[Facts]:
        return [self.known[name] for name in company.get("competitors", ()) if name in self.known]

    def has_room(self) -> bool:
        return sum(map(len, self.parts)) < ROOM[self.effort]
