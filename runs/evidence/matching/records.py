"""Whom each value of a result is about, and whom it could be mistaken for."""

import re
from collections import defaultdict
from dataclasses import dataclass

from runs.evidence.matching.field import words_of
from runs.evidence.matching.matcher import can_judge
from runs.evidence.matching.text import fold
from runs.evidence.matching.vocabulary import NAME_FIELDS, RIVAL_FIELDS, SMALL_WORDS
from runs.results.fields import Value

Keys = tuple[str | int, ...]
MAX_NAMING_FIELDS = 3


@dataclass(frozen=True, slots=True)
class Name:
    own: str
    column: frozenset[str]
    """The same field in every record of the list."""


@dataclass(frozen=True, slots=True)
class Subject:
    names: list[Name]
    """Such as a company, and its plan where the company has several rows."""
    asked: frozenset[str]
    """The capitalised words of the question, which stand in where a record has no name."""
    related: frozenset[str]
    """The words of the question and the record: no stranger has these for a name."""
    listed_with: list[object]
    """The other items, if the value is in a list."""


class Records:
    def __init__(self, values: list[Value], question: str) -> None:
        capitalised = (word for word in re.findall(r"\w+", question) if word[0].isupper())
        self._asked = frozenset(map(fold, capitalised)) - SMALL_WORDS
        self._values: dict[Keys, list[Value]] = defaultdict(list)
        self._words: dict[Keys, set[str]] = defaultdict(set)
        for value in values:
            self._values[value.keys[:-1]].append(value)
            is_rival = any(RIVAL_FIELDS.intersection(words_of(str(key))) for key in value.keys)
            if isinstance(value.data, str) and can_judge(value.data):
                for depth in range(len(value.keys) - 1 if is_rival else 0, len(value.keys)):
                    self._words[value.keys[:depth]].update(re.findall(r"\w+", fold(value.data)))
        lists = defaultdict(list)
        for keys in self._values:
            lists[keys[:-1] if _is_row(keys) else (*keys, "")].append(keys)
        self._names: dict[Keys, dict[str | int, Name]] = defaultdict(dict)
        for rows in lists.values():
            self._name(rows)

    def beside(self, value: Value) -> list[object]:
        return [other.data for other in self._values[value.keys[:-1]]]

    def subject(self, value: Value) -> Subject | None:
        """None for a record's own name, which is about nobody else."""
        names, related = list[Name](), set(self._asked)
        parents = [value.keys[:depth] for depth in range(len(value.keys))]
        innermost_row = max(filter(_is_row, parents), default=(), key=len)
        for keys in parents:
            if len(keys) >= len(innermost_row):
                related |= self._words[keys]
            for key, name in self._names[keys].items():
                related.update(re.findall(r"\w+", fold(name.own)))
                if (*keys, key) == value.keys:
                    return Subject(names, self._asked, frozenset(related), []) if names else None
                names.append(name)
        listed_with = self.beside(value) if _is_row(value.keys) else []
        return Subject(names, self._asked, frozenset(related), listed_with)

    def _name(self, rows: list[Keys]) -> None:
        """Name the rows of a list by as many text fields as it takes to tell them apart."""
        columns: dict[str, dict[Keys, str]] = defaultdict(dict)
        for row in rows:
            for value in self._values[row]:
                if isinstance(key := value.keys[-1], str) and _could_be_name(value):
                    columns[key][row] = value.text
        keys = sorted(columns, key=lambda key: not NAME_FIELDS.issuperset(words_of(key)))
        if len(rows) == 1:
            keys = [key for key in keys if NAME_FIELDS.issuperset(words_of(key))]
        for key in keys[:MAX_NAMING_FIELDS]:
            column = frozenset(columns[key].values())
            for row, text in columns[key].items():
                self._names[row][key] = Name(text, column)
            named = [tuple(self._names[row].values()) for row in rows if self._names[row]]
            if len(set(named)) == len(named):
                return


def _is_row(keys: Keys) -> bool:
    return bool(keys) and isinstance(keys[-1], int)


def _could_be_name(value: Value) -> bool:
    return isinstance(value.data, str) and can_judge(value.data) and "://" not in value.data
