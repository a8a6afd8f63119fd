"""Measure seltzdash beside its peers, and print Markdown table rows. Linux only."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import features, freshness, pages, peer_figures, tables
from benchmarks.site import Site

PARTS = ("peers", "pages", "features", "freshness", "tables")

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
parser.add_argument("--database", choices=["sqlite", "postgresql"], default="sqlite")
parser.add_argument("--runs", type=int, default=100_000)
options = parser.parse_args()

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    if "peers" in options.only:
        peer_figures.measure(folder, options.runs)
    with (
        Site(folder / "small", options.database) as small,
        Site(folder / "large", options.database) as large,
    ):
        if set(options.only) - {"peers"}:
            small.ids = small.seed(f"history({options.runs // 10})")
            large.ids = large.seed(f"history({options.runs})")
        if "pages" in options.only:
            pages.measure(small, large)
        if "features" in options.only:
            features.measure(small, large)
        if "freshness" in options.only:
            freshness.measure(large)
        if "tables" in options.only:
            tables.measure(large)
