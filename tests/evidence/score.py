"""Precision and recall of `found`: python -m tests.evidence.score"""

import json
from pathlib import Path

from runs import exactjson
from runs.evidence.matching.judge import judge
from runs.results.fields import Value
from runs.seltz.envelope import Source


def outcomes(name):
    for line in Path(__file__).with_name(f"cases-{name}.jsonl").read_text("utf-8").splitlines():
        case = exactjson.loads(line)
        value = Value(("value",), "value", case["value"], (Source(1, "https://a.example/"),))
        finding = judge([value], {"https://a.example/": (1, case["page"])}.get)[value.key]
        yield case, finding.verdict == "found"


def score(name):
    results = [(case["found"], is_found) for case, is_found in outcomes(name)]
    right = results.count((True, True))
    return {
        "cases": len(results),
        "false found": results.count((False, True)),
        "missed": results.count((True, False)),
        "precision": right / sum(is_found for _, is_found in results),
        "recall": right / sum(should for should, _ in results),
    }


if __name__ == "__main__":
    print(json.dumps({name: score(name) for name in ("tuning", "held-out")}, indent=2))
