"""How well and how fast claims are matched: python -m benchmarks.claims wice-dev.jsonl.gz

Each of the data's lines becomes a paragraph of the page. A passage never leaves its paragraph,
so it lies in exactly one line and counts by that line alone: the first, if a page repeats it.
"""

import argparse
import gzip
import hashlib
import json
import random
import statistics
import time

from runs.evidence.matching.judge import judge
from runs.evidence.matching.statements import Statement
from runs.evidence.matching.text import visible_text

HALVES = ("tuning", "held-out")
LABELS = ("supported", "partially_supported", "not_supported")
PAGES, PAGE_SIZE, REPORT_SIZE = 30, 20_000, 20_000


def half(case):
    return HALVES[hashlib.sha256(case["claim"].encode()).digest()[0] % 2]


def statement(case, key="claim", urls=("page",)):
    """With the sentence before it, as a report's claim has."""
    return Statement(key, case["claim"], urls, case["context"].strip().rsplit(". ", 1)[-1][-300:])


def check(case):
    page = (1, "\n\n".join(case["page"]))
    return judge([], lambda url: page, statements=[statement(case)])["claim"]


def lines_of(finding, case):
    lines = [visible_text(line) for line in case["page"]]

    def line_of(text):
        if text in lines:
            return lines.index(text)
        return next((number for number, line in enumerate(lines) if text in line), None)

    return [line_of(excerpt.text) for excerpt in finding.excerpts]


def row(name, outcomes):
    print(f"| {name} | {sum(outcomes)} of {len(outcomes)} | {statistics.mean(outcomes):.1%} |")


def score(cases):
    checked = [(case, check(case)) for case in cases]
    ranks = [
        (case["label"], [line in case["supporting"] for line in lines_of(finding, case)])
        for case, finding in checked
        if case["supporting"]
    ]
    # Some unsupported claims have marked lines too, though these do not support them.
    for name, labels in (("with support", LABELS[:2]), ("with any marked line", LABELS)):
        chosen = [hits for label, hits in ranks if label in labels]
        row(f"A marked line is first, of claims {name}", [any(hits[:1]) for hits in chosen])
        row(f"One is within three, of claims {name}", [any(hits[:3]) for hits in chosen])
    for label in LABELS:
        row(
            f"Marked, of {label}", [f.verdict != "found" for c, f in checked if c["label"] == label]
        )


def lifelike_page(cases, dice):
    """Real pages, joined up to the size, with the links that Fetch keeps and the data does not."""
    blocks, claims, size = [], [], 0
    while size < PAGE_SIZE:
        case = dice.choice(cases)
        claims.append(case)
        for line in case["page"]:
            words, link = line.split(), f"(https://example.com/section/{dice.getrandbits(64):x})"
            if len(words) < 5:
                line = f"- [{line}]{link}"
            elif dice.random() < 0.3:
                line = " ".join([*words[:2], f"[{words[2]}]{link}", *words[3:]])
            if size < PAGE_SIZE:
                blocks.append(line)
                size += len(line.encode()) + 2
    return "\n\n".join(blocks), claims


def timing(cases):
    dice = random.Random(1)
    pages = [lifelike_page(cases, dice) for _ in range(PAGES)]
    statements = []
    while sum(len(s.text) for s in statements) < REPORT_SIZE:
        own = len(statements) % PAGES
        urls = [str(own), str(dice.randrange(PAGES))]
        statements.append(statement(dice.choice(pages[own][1]), str(len(statements)), urls))
    began = time.process_time()
    judge([], lambda url: (int(url), pages[int(url)][0]), statements=statements)
    print(
        f"{len(statements)} claims ({REPORT_SIZE // 1000} KB), each citing two of {PAGES} pages of "
        f"{PAGE_SIZE // 1000} KB: {time.process_time() - began:.2f} s of CPU"
    )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("path", help="WiCE claims, as gzipped JSON lines")
    parser.add_argument("--only", choices=HALVES, help="keep the other half unseen")
    options = parser.parse_args()
    with gzip.open(options.path, "rt") as lines:
        cases = [json.loads(line) for line in lines]
    timing([case for case in cases if half(case) == "tuning"])  # First, while no cache is warm.
    for name in [options.only] if options.only else HALVES:
        print(f"\n| The {name} half | Claims | Share |\n| --- | ---: | ---: |")
        score([case for case in cases if half(case) == name])


if __name__ == "__main__":
    main()
