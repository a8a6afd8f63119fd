"""Reasons to think that a value is written on a page by chance, and means something else there."""

import re
from dataclasses import dataclass
from functools import cached_property

from runs.evidence.matching.field import FieldHints, is_plural
from runs.evidence.matching.layout import PageLayout
from runs.evidence.matching.text import SearchableText, Span
from runs.evidence.matching.vocabulary import PLACE_WORDS, SMALL_WORDS, TOPICS, UNITS

OTHER_UNIT = "The page gives this number in another unit, or counts something else"
OTHER_FACT = "The page seems to give this for something else"
OTHER_SPELLING = "The page writes this number differently"
PART_OF_NAME = "On the page this is part of a longer name"
ORDINARY_WORD = "On the page this may be an ordinary word, not a name"
UNEXPLAINED = "The page does not say what this stands for"

REACH = 200
_WORD = re.compile(r"[^\W\d_]+")
_TIME_OF_DAY = re.compile(r" ?(?:[ap]\.?m\b|o'clock|uhr\b)")
_NUMBERED = re.compile(r"\b(?:top|page|step|chapter|section|figure|version|no\.|suite|room) \Z")
_CAPITALISED_BEFORE = re.compile(r"(?<![\w&'-])([A-Z][\w&]*) \Z")
_FOLLOWING = re.compile(r"\+?(?: (?:in|of)\b)?((?:[ -]?[^\W\d_]+\b){1,4})")
_VERB = re.compile(r"\w+(?:s|ed|ly)|said|sold|bought|made|grew|won|took|built|can|may|would")


@dataclass(frozen=True)
class Place:
    """One place where a value is written, and the words around it."""

    page: SearchableText
    layout: PageLayout
    hit: Span

    @cached_property
    def written(self) -> str:
        return self.page.cased[slice(*self.hit)]

    @cached_property
    def before(self) -> str:
        start = self.hit[0]
        return self.page.cased[max(self.layout.sentence(start)[0], start - REACH) : start]

    @cached_property
    def after(self) -> str:
        end = self.hit[1]
        return self.page.cased[end : min(self.layout.sentence(end - 1)[1], end + REACH)]

    @cached_property
    def following(self) -> list[str]:
        """What a number counts: "500 full-time staff", "$5 million in sales"."""
        match = _FOLLOWING.match(self.after.lower())
        words = _WORD.findall(match[1]) if match else []
        return words[: next((at for at, w in enumerate(words) if w in SMALL_WORDS), None)]

    @cached_property
    def words(self) -> list[str]:
        """Those that may say what it is, the likeliest first."""
        heading = self.layout.column_heading(self.hit[0])
        above = _WORD.findall(self.page.folded[slice(*heading)]) if heading else []
        before, after = _WORD.findall(self.before.lower()), _WORD.findall(self.after.lower())
        if not before and not after:  # Alone on its line, so perhaps under or over its label.
            start, end = self.hit
            before = _WORD.findall(self.page.folded[max(start - 30, 0) : start].strip())[-3:]
            after = _WORD.findall(self.page.folded[end : end + 30])[:2]
        return [*self.following, *above, *reversed(before), *after]

    @cached_property
    def name_before(self) -> str:
        """The capitalised word that it follows, as 500 follows Fortune."""
        match = _CAPITALISED_BEFORE.search(self.before[-40:])
        word = match[1].lower() if match and not self.page.is_continental else ""
        return "" if word in SMALL_WORDS else word


def about_number(value: str, field: FieldHints, place: Place, unit: str, is_text: bool) -> str:
    """For a bare number. `unit` is the currency or percent sign that the page gives it."""
    is_named = any(map(field.is_named_by, place.words))
    is_respelled = "." in value + place.written and value != place.written
    if is_respelled and re.fullmatch(r"[0-9]+(\.[0-9]+)?", place.written):
        is_version = field.kind == "code" or "version" in place.words
        if is_version or (is_text and field.kind not in ("money", "percent", "measure")):
            return OTHER_SPELLING
    if not field.words:
        return ""
    if unit:
        return "" if _suits(field, unit, is_named) else OTHER_UNIT
    if _TIME_OF_DAY.match(place.after.lower()):
        return "" if is_named and field.kind in ("", "measure") else OTHER_UNIT
    if field.kind == "code":
        return "" if is_named or place.name_before or len(value) > 2 else UNEXPLAINED
    if field.kind == "year":
        is_count = not place.written.isdecimal() or _counts_a_topic(place)
        return OTHER_UNIT if is_count else ""
    is_label = place.name_before and not field.is_named_by(place.name_before)
    if (is_label and not _opens_with_verb(place)) or _NUMBERED.search(place.before.lower()):
        return PART_OF_NAME
    if re.search(r"[0-9][-—/]\Z", place.before) or re.match("[-—/][0-9]", place.after):
        return "" if is_named and not field.kind else UNEXPLAINED  # One end of a range.
    if any(map(field.is_named_by, place.following)):
        return ""
    if field.kind in ("count", "money", "percent") and _counts_something(place):
        return OTHER_UNIT
    if re.fullmatch("(19|20)[0-9]{2}", place.written) and field.kind:
        is_dated = re.search(r"\b(?:in|since|from|until|by|year) \Z", place.before.lower())
        return "" if is_named and not is_dated else UNEXPLAINED
    is_common = len(value) <= 2 or (len(value) == 3 and value.endswith("0"))
    return UNEXPLAINED if is_common and not is_named else ""


def about_text(value: str, field: FieldHints, place: Place) -> str:
    words = [word for word in value.split() if word not in SMALL_WORDS]
    is_name = value[0].isalpha() and not any(word.islower() for word in words) and "." not in value
    if not is_name or field.kind in ("ordinary words", "money") or not place.written.isascii():
        return ""
    if place.written.islower():
        return ORDINARY_WORD
    if len(words) > 1 or not re.fullmatch("[A-Z][a-z]+|[A-Z]+", value) or place.page.is_continental:
        return ""
    # One word with a capital may owe it to a title, or to the start of a sentence.
    name_before = place.name_before
    if name_before and not field.is_named_by(name_before) and name_before not in PLACE_WORDS:
        return PART_OF_NAME
    if field.kind == "place" and re.match(" [A-Z][a-z]", place.after):
        return PART_OF_NAME
    if place.before.strip(' "(') or value.isupper():
        return ""
    following = re.match(" ([a-z]+)", place.after)
    is_subject = not following or following[1] in SMALL_WORDS or _VERB.fullmatch(following[1])
    has_object = re.match(" (?:the|an?|this|our|your|its)\\b", place.after)
    if has_object or not is_subject or _is_also_a_word(place):
        return ORDINARY_WORD
    is_unplaced = field.kind == "place" and following and PLACE_WORDS.isdisjoint(place.words)
    return ORDINARY_WORD if is_unplaced else ""


def about_topic(field: FieldHints, place: Place) -> str:
    """Such as a revenue that the page gives as funding, or a CEO whom it calls the CFO."""
    if not field.topic:
        return ""
    others = {w for t, kind in TOPICS.items() if kind == field.kind and t != field.topic for w in t}
    said = [word for word in place.words if word in others or field.is_named_by(word)]
    # A person may hold several posts, and a figure is only one thing.
    nearest = said if field.kind == "person" else said[:1]
    return OTHER_FACT if nearest and not any(map(field.is_named_by, nearest)) else ""


def _suits(field: FieldHints, unit: str, is_named: bool) -> bool:
    if field.kind in ("", "measure"):
        return is_named or (bool(field.kind) and field.currency in ("", unit))
    if unit == "%":
        return field.kind == "percent"
    return field.kind == "money" and field.currency in ("", unit)


def _counts_something(place: Place) -> bool:
    words = place.following
    if not words or re.match(r" in\b", place.after):
        return False
    return words[0] in UNITS or any(map(is_plural, words)) or _counts_a_topic(place)


def _counts_a_topic(place: Place) -> bool:
    word = "".join(_WORD.findall(place.after.lower())[:1]) if place.following else ""
    return any(word in topic for topic, kind in TOPICS.items() if kind == "count")


def _opens_with_verb(place: Place) -> bool:
    """In "Employing 500 people" the capital is only that of the sentence."""
    return len(place.before.split()) == 1 and place.name_before.endswith(("ing", "ed", "ly"))


def _is_also_a_word(place: Place) -> bool:
    """Whether the page has it in lower case too, other than in an address."""
    word, page = place.written.lower(), place.page
    return word in page.words and bool(re.search(rf"(?<![\w./@]){word}(?![\w@]|\.\w)", page.cased))
