"""What a query finds. On SQLite and on PostgreSQL, the same tests hold both to the same answers."""

import html
import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from runs.models import Run, SearchDocument
from runs.search import documents, index, query, snippets, words

REPORT = """**Quillfeather's** revenue rose [1] sharply[2][9], and it employs 4,200 people.

It is running acquisitions of vitamin C makers in Zürich, on the Hauptstraße, for $310m.

삼성전자는 반도체를 만든다. ธนาคารกรุงเทพประกาศกำไร 中国半导体市场 हिन्दी समाचार

See [the filing](https://hidden.example/address) on C# and <b>GPT-4</b>, or 12\u202f500 others."""
SOURCES = [{"id": n, "url": f"https://www.gazette{n}.example/inner"} for n in (1, 2)]
# With what its snippet marks.
FOUND = {
    "Quill": "Quillfeather",
    "Quillfeather's": "Quillfeather",
    "QUILLFEATHER’S": "Quillfeather",
    "qu*": "Quillfeather",
    "4200": "4,200",
    "4,200": "4,200",
    "12500": "12,500",
    "310": "310",
    '"rose sharply and"': "rose sharply, and",
    '"Quillfeather revenue"': "Quillfeather's revenue",
    "runni": "running",
    "runs": "running",
    "acquisitio": "acquisitions",
    "zurich": "Zürich",
    "hauptstrasse": "Hauptstraße",
    "삼성전자": "삼성전자",
    "삼성전자가": "삼성전자",
    "กรุงเทพ": "กรุงเทพ",
    "半导体": "半导体",
    "场": "场",
    "समाचार": "समाचार",
    "c#": "C#",
    "gpt4": "GPT-4",
    '"vitamin c"': "vitamin C",
    "gazette2.example": "gazette2.example",
    "people -geneva": "people",
    'people -"sharply rose"': "people",
    "people -quill": "people",
}
NOT_FOUND = [
    *(
        "C++",
        "420",
        "200",
        "GPT-40",
        '"Quill"',
        "feather",
        "qu",
        "体导",
        "กรุงไทย",
        "hidden",
        "inner",
    ),
    *("people -vitamins", 'people -"rose sharply"', '"people it"', "-zurich", "-", '""'),
]


def found(text):
    return index.runs(Run.objects.all(), query.parse(text), 1000)


def marks(snippet):
    return [html.unescape(mark) for mark in re.findall("<mark>(.*?)</mark>", snippet)]


def test_what_is_found_and_marked(finished):
    run = finished("A question", output={"text": REPORT, "sources": SOURCES})
    assert [text for text in FOUND if found(text) != [run.id]] == []
    assert [text for text in NOT_FOUND if found(text)] == []
    shown = {text: snippets.of([run.id], query.parse(text))[run.id] for text in FOUND}
    assert {text: marks(snippet)[0] for text, snippet in shown.items()} == FOUND
    assert "&lt;b&gt;<mark>GPT-4</mark>" in shown["gpt4"]


def test_a_language_is_not_a_vitamin(ask):
    language, vitamin = ask("Who hires for C++?"), ask("Who makes vitamin C?")
    assert (found("c++"), found("C"), found("-vitamin")) == (
        [language.id],
        [vitamin.id],
        [language.id],
    )
    assert marks(snippets.of([language.id], query.parse("c++"))[language.id]) == ["C++"]


def test_a_phrase_is_found_however_late(finished):
    filler = "The west of the bank has 4 GPT users. " * 2500
    run = finished(output={"text": f"{filler}Bank of the West uses GPT-4."})
    finished(output={"text": filler})
    for text, marked in {'"bank of the west"': "Bank of the West", "GPT-4": "GPT-4"}.items():
        assert found(text) == [run.id]
        assert marks(snippets.of([run.id], query.parse(text))[run.id]) == [marked]


def test_more_distinct_words_than_postgresql_holds_still_leave_a_run_found(ask):
    run, dice = ask(), random.Random(1)
    report = "".join(chr(dice.randrange(0x4E00, 0x9FFF)) for _ in range(120_000))
    documents.store([documents.of_run(run, [report, "Its question"])])
    assert found(f"question {report[50_000:50_004]}") == [run.id]


@pytest.mark.parametrize("seed", range(3))
def test_the_database_finds_what_reading_every_text_finds(db, seed):
    dice = random.Random(seed)
    vocabulary = "bank banks banking of the west western GPT-4 4 4,200 42.5 C++ C C# Quill's"
    vocabulary = [
        *vocabulary.split(),
        "company",
        "Companies",
        "전자는",
        "삼성전자",
        "กรุงเทพ",
        "É",
        "\n",
    ]
    texts = {}
    for number in range(40):
        filler = "the of " * 9000 if number % 20 == 0 else ""  # Past a `tsvector`'s positions.
        run_id = 1_800_000_000_000_000 + number * 2**37
        texts[run_id] = filler + " ".join(dice.choices(vocabulary, k=dice.randint(1, 40)))
    runs = Run.objects.bulk_create(Run(id=run_id) for run_id in texts)
    documents.store(documents.of_run(run, ["bank of the stale words"]) for run in runs)
    documents.store(documents.of_run(run, [texts[run.id]]) for run in runs)
    lines = {pk: [words.split(line) for line in text.split("\n")] for pk, text in texts.items()}

    def holds(run_id, term):
        *first, last = term.stems
        return any(
            (stem == last or (term.is_prefix and word.startswith(term.typed[-1])))
            and [stem for _, stem in line[at - len(first) : at]] == first
            for line in lines[run_id]
            for at, (word, stem) in enumerate(line)
            if at >= len(first)
        )

    def typed():
        some = dice.choices(vocabulary[:-1], k=dice.randint(1, 3))
        cut = some[0][: dice.randint(1, 8)]
        return dice.choice(["", "", "-"]) + dice.choice([cut, f"{cut}*", f'"{" ".join(some)}"'])

    sizes = set()
    for _ in range(80):
        asked = query.parse(text := " ".join(typed() for _ in range(dice.randint(1, 3))))
        expected = [
            run_id
            for run_id in reversed(texts)
            if all(holds(run_id, term) for term in asked.wanted)
            and not any(holds(run_id, term) for term in asked.unwanted)
        ]
        assert found(text) == expected, text
        sizes.add(len(expected))
    assert len(sizes) > 15


def test_nothing_typed_or_reported_breaks_a_search(ask):
    run = ask()
    odd = st.sampled_from("\"'’\\%_@*-:&|!()<>+#., 4aßİ½한ก\n")
    text = st.text(odd | st.characters(codec="utf-8", exclude_characters="\0"), max_size=20)

    @settings(max_examples=50)
    @given(text)
    def check(typed):
        documents.store([documents.of_run(run, [typed, "anchor"])])
        snippet = snippets.of(found(f"anchor {typed}") or [run.id], query.parse(typed))[run.id]
        assert "<" not in re.sub("</?mark>", "", snippet)
        for word, _ in words.split(typed):
            assert found(f'"{word}"') == [run.id], SearchDocument.objects.get().words

    check()
