"""A small table to start from, about the sandbox's companies or the real world's."""

from django.conf import settings

from runs.research.examples import record_schema

COMPANIES = (
    (
        "Quillfeather Robotics",
        "Brambleworth Energy",
        "Lumenmoss Biotech",
        "Zephyrquay Logistics",
        "Pebblewick Foods",
    )
    if settings.SANDBOX
    else ("Airbus", "ASML", "Novo Nordisk", "SAP", "Spotify")
)
EXAMPLE = {
    "name": "Five companies",
    "rows": "\n".join(["Company", *COMPANIES]),
    "query": "Who runs {Company}, where is it based, and how large is it?",
    "output_schema": record_schema(
        ceo="string", city="string", employees="integer", revenue="number"
    ),
    "effort": "low",
}
