"""The totals and footnotes under a table, which nobody wants to pay a question for."""

import re

from runs.tables.files.lines import Line, is_figure

MOST = 15
TOTAL, NOTE = "looks like a totals row", "looks like a footnote"
_TOTAL = re.compile(
    r"(?:(?:grand|sub|overall)[ -]?)?(?:totals?|sum|average|mean|median|count|gesamt|summe|totaal"
    r"|totale|totalt|合計|合计)(?: (?:all|of|for) .*| ?[(:].*| \d.*)?",
    re.IGNORECASE,
)
_NOTE = re.compile(
    r"(?:(?:data )?sources?|(?:foot)?notes?|n\.?b\.?|quelle|totals?|(?:applied )?filters?) ?:"
    r"|(?:generated|exported|downloaded|printed|prepared|retrieved|(?:last )?updated)"
    r"(?::| (?:on|by|at|from|\d))|(?:data )?as of |copyright [©(\d]"
    r"|confidential(?:$|\W\W| information)"
    r"|end of (?:report|list|file)|page \d+ of |\(?\d+ (?:rows?|records?)\b|[*†‡©¹²³]|# ",
    re.IGNORECASE,
)


def reasons(lines: list[Line], width: int) -> dict[int, str]:
    """By line number. A firm called Total is safe above the last ordinary row."""
    found, lone = dict[int, str](), list[int]()
    for at in range(len(lines) - 1, max(len(lines) - 1 - MOST, 0), -1):
        line = lines[at]
        follows_gap = line.number > lines[at - 1].number + 1
        reason = _reason(line, width, follows_gap)
        if reason and (not lone or reason == NOTE):
            # Lone cells under a footnote are the rest of it.
            found |= dict.fromkeys(lone, NOTE) | {line.number: reason}
            lone.clear()
        elif width > 1 and len(line.filled) == 1:
            lone.append(line.number)
        else:
            break
    return found


def _reason(line: Line, width: int, follows_gap: bool) -> str:
    label, *others = line.filled or [""]
    if _TOTAL.fullmatch(label):
        # With no sum beside it, “Total” may be the oil company.
        has_sum = line.unsaved or any(map(is_figure, [*others, *label.split()]))
        if has_sum or (not others and (width > 1 or follows_gap)):
            return TOTAL
    if _NOTE.match(label) and (label[0].isalnum() or follows_gap or (width > 1 and not others)):
        return NOTE
    is_sentence = len(label.split()) >= 5 and (label.endswith(".") or ":" in label or width > 1)
    return NOTE if follows_gap and is_sentence and not others else ""
