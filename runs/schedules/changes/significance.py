"""Whether a value that differs is worth an alert. In doubt, it is."""

import re
from decimal import Decimal

from runs.evidence.matching import dates, numbers
from runs.evidence.matching.text import SearchableText, fold
from runs.results.citations import MARKER

MIN_PROSE_WORDS = 7
MIN_SHARED = 0.6
STEM_LENGTH = 5

_LABELS = re.compile(
    r"\b(?:year|date|founded|since|code|id|zip|postcode|phone|version|rank|cik|ean|isbn"
    r"|(?:company|registration|vat|tax|serial|model|patent) (?:number|no))\b"
)
_MEASURES = re.compile(
    r"\b(?:employees?|staff|headcount|count|total|price|cost|revenue|amount|number of|per)\b"
)
_ROUGHLY = re.compile(r"^(?:about|around|roughly|approx(?:imately|\.)?|~) ?")
_PLAIN_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,30})(?:\.[0-9]{1,30})?(?:e[-+]?[0-9]{1,2})?")
_YEAR = re.compile(r"(?:1[89]|20)[0-9]{2}")
_FILLER = re.compile(
    "an?|the|and|or|of|in|on|at|to|for|from|by|with|as|is|are|be|has|have|its?|that|which|who"
    "|this|these|they|their|also|company|firm|business"
)
# One of these can turn a sentence round, however much of it stays.
_DECISIVE = re.compile(
    r"\b(?:not?|never|without|former|plan(?=s|ned)|ris(?=e|ing)|rose|f[ae]ll|increas|decreas"
    r"|profit|loss|approv|reject|clos(?=e|ing)|acquir|bankrupt|insolven|resign|ceas|stopp"
    r"|public|privat)(?:e?[sd]?|ing|al|t|cy|ly|en)\b|n't\b"
)


def matters(old: str, new: str, field: str, percent: int) -> bool:
    """`percent` is how far a measure must move. A year, a date or a code is no measure."""
    old, new = (" ".join(MARKER.sub("", text).split()) for text in (old, new))
    before, after = _measure(old, field), _measure(new, field)
    if before and after and before[1] == after[1]:
        moved = abs(after[0] - before[0])
        return moved > 0 and moved * 100 >= abs(before[0]) * percent
    return old != new and not _is_reworded(old, new)


def _measure(text: str, field: str) -> tuple[Decimal, str] | None:
    """Its number, and what that counts."""
    name = re.sub(r"[\W_]+", " ", re.sub("(?<=[a-z])(?=[A-Z])", " ", field.split("›")[-1])).lower()
    if (_LABELS.search(name) or _YEAR.fullmatch(text)) and not _MEASURES.search(name):
        return None
    page = SearchableText(_ROUGHLY.sub("", fold(text)))
    if _PLAIN_NUMBER.fullmatch(page.text):
        return Decimal(page.text), ""
    amount = numbers.leading(page)
    if not amount or len(text.split()) >= MIN_PROSE_WORDS or any(dates.scan(page)):
        return None
    return amount.number, f"{amount.unit}{page.folded[amount.end :]}".strip(" .")


def _is_reworded(old: str, new: str) -> bool:
    if min(len(old.split()), len(new.split())) < MIN_PROSE_WORDS or _facts(old) != _facts(new):
        return False
    before, after = _words(old), _words(new)
    if _names(old) - after or _names(new) - before:
        return False
    before, after = ({word[:STEM_LENGTH].rstrip("es") for word in w} for w in (before, after))
    return 2 * len(before & after) >= MIN_SHARED * (len(before) + len(after))


def _facts(text: str) -> set[object]:
    """Its figures, however they are spelled, and its decisive words."""
    page = SearchableText(text)
    facts, rest = set[object](), page.folded
    for amount in reversed(list(numbers.scan(page))):
        facts.add((amount.number, amount.unit))
        rest = f"{rest[: amount.start]} {rest[amount.end :]}"
    decisive = {word[:4] for word in _DECISIVE.findall(rest)}
    return facts | set(re.findall("[0-9]+", rest)) | decisive


def _words(text: str) -> set[str]:
    return {word for word in re.findall(r"[^\W\d]{2,}", fold(text)) if not _FILLER.fullmatch(word)}


def _names(text: str) -> set[str]:
    """Words with a capital, but for one such as "Makes" or "Based" that opens a sentence."""
    text = re.sub(r"(?:^|(?<=[.!?] ))[A-Z][a-z]+(?:s|ed|ing|er)\b(?! [A-Z])", "", text)
    return _words(" ".join(word for word in re.findall(r"\w+", text) if word[0].isupper()))
