"""How a report's wording changed, leaving aside formatting and footnote numbers."""

import re
from collections.abc import Iterator
from difflib import SequenceMatcher

from runs.results import report
from runs.seltz.envelope import Output

Piece = tuple[str, str]
"""`same`, `del` or `ins`, and some words."""

# Comparing word by word takes quadratic time, so it is kept to passages of this size.
MAX_WORDS = 600
ALIKE = 0.5


def between(old: Output, new: Output) -> list[list[Piece] | int]:
    """Changed paragraphs as pieces, with a count in place of each stretch of unchanged ones."""
    before, after = _paragraphs(old), _paragraphs(new)
    found: list[list[Piece] | int] = []
    for tag, a1, a2, b1, b2 in SequenceMatcher(None, before, after).get_opcodes():
        if tag == "equal":
            found.append(a2 - a1)
        elif a2 - a1 == b2 - b1:
            for pair in zip(before[a1:a2], after[b1:b2], strict=True):
                found += _by_word([pair[0]], [pair[1]])
        else:
            found += _by_word(before[a1:a2], after[b1:b2])
    return found


def _paragraphs(output: Output) -> list[str]:
    text = report.text_of(report.parse(output.text, output.urls))
    # Taking a footnote out leaves its space before the full stop.
    return [re.sub(r" (?=[.,;:!?](?: |$))", "", line) for line in text.splitlines()]


def _by_word(before: list[str], after: list[str]) -> Iterator[list[Piece]]:
    old, new = " ".join(before).split(), " ".join(after).split()
    is_short = len(old) + len(new) <= MAX_WORDS
    if not is_short or (matcher := SequenceMatcher(None, old, new)).ratio() < ALIKE:
        yield from ([("del", paragraph)] for paragraph in before)
        yield from ([("ins", paragraph)] for paragraph in after)
        return
    pieces: list[Piece] = []
    for tag, a1, a2, b1, b2 in matcher.get_opcodes():
        gone, come = " ".join(old[a1:a2]), " ".join(new[b1:b2])
        pieces += [("same", come)] if tag == "equal" else [("del", gone), ("ins", come)]
    yield [piece for piece in pieces if piece[1]]
