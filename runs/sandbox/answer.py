"""A run's output: a report, the fields that were asked for, and their sources."""

from typing import Any

from runs import exactjson
from runs.sandbox import corpus
from runs.sandbox.corpus import Facts
from runs.sandbox.fields import Fields
from runs.sandbox.report import Report
from runs.sandbox.search import search
from runs.sandbox.sources import Sources
from runs.sandbox.world import World
from runs.seltz.contract import Create

ANY_OBJECT = {
    "properties": {
        "companies": {
            "items": {"properties": dict.fromkeys(("name", "industry", "city", "founded"), True)}
        }
    }
}


def answer(
    world: World, pages_url: str, request: Create, effort: str, must_drift: bool
) -> dict[str, Any]:
    found, wrapper = search(world.companies, request.query, effort), request.output_schema
    world.drift(f"{request.query} {exactjson.dumps(wrapper)}", found.names, must_drift)
    known = {name: _as_quoted(company) for name, company in world.companies.items()}
    companies, sources = [known[name] for name in found.names], Sources(pages_url)
    output: dict[str, Any] = {
        "text": Report(known, sources, effort).write(companies, found.by_name)
    }
    if wrapper and wrapper["type"] != "text":
        fields = Fields(known, sources, wrapper.get("json_schema", {}).get("schema") or ANY_OBJECT)
        output |= {
            "structured": fields.fill(fields.root, [], companies),
            "grounding": fields.grounding,
        }
    return output | {"sources": sources.listed()}


def _as_quoted(company: Facts) -> Facts:
    key = company.get("misquoted", "")
    return company | {key: corpus.rounded(company[key] * 1.3)} if key in company else company
