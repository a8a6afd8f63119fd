"""Measure seltzdash beside its peers, and print Markdown table rows. Linux only."""

import argparse
import tempfile
from pathlib import Path

from benchmarks import (
    checking,
    crowd,
    exports,
    features,
    following,
    freshness,
    pages,
    peer_figures,
    soak,
    table_page,
    tables,
)
from benchmarks.site import Site

# These share one site with a year of runs, which takes minutes to fill.
ON_HISTORY = {
    "pages": pages.measure,
    "features": features.measure,
    "freshness": freshness.measure,
}
ON_THEIR_OWN = {
    "table-page": table_page.measure,
    "tables": tables.measure,
    "crowd": crowd.measure,
    "exports": exports.measure,
    "checking": checking.measure,
    "following": following.measure,
    "soak": soak.measure,
}
PARTS = ["admin-peer", *ON_HISTORY, *ON_THEIR_OWN]

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
parser.add_argument("--database", choices=["sqlite", "postgresql"], default="sqlite")
parser.add_argument("--scale", type=float, default=1.0, help="of every size, such as 0.1")
options = parser.parse_args()
runs = int(100_000 * options.scale)

with tempfile.TemporaryDirectory() as name:
    if "admin-peer" in options.only:
        peer_figures.measure_admin(Path(name), runs)
    if wanted := [ON_HISTORY[part] for part in options.only if part in ON_HISTORY]:
        with Site(Path(name) / "history", options.database) as site:
            site.seed_history(runs)
            for measure in wanted:
                measure(site)
for part in filter(ON_THEIR_OWN.__contains__, options.only):
    with tempfile.TemporaryDirectory() as name:
        ON_THEIR_OWN[part](Path(name), options.database, options.scale)
