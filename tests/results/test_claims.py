import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from markdown_it.tree import SyntaxTreeNode

from runs.results import claims, report

URLS = {n: f"https://s{n}.example/" for n in (1, 2, 3)}
LONG = "The firm grew quickly that year."


def split(text):
    found = report.render(text, URLS).claims
    return [(claim.text, *(source.id for source in claim.sources)) for claim in found]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("It rose [1]. It fell [2][3].", [("It rose.", 1), ("It fell.", 2, 3)]),
        ("It rose.[1] It fell. [2], [3]", [("It rose.", 1), ("It fell.", 2, 3)]),
        ("It rose [1], then fell [2]. We agree.", [("It rose, then fell.", 1, 2)]),
        (f"{LONG} It hired 5. Sold [2].", [(LONG, 2), ("It hired 5.", 2), ("Sold.", 2)]),
        (f"{LONG} Up [1]. Down [2].", [(LONG, 1, 2), ("Up.", 1), ("Down.", 2)]),
        (f"{LONG}\n\nUp [1].", [("Up.", 1)]),
        (f"{LONG} Up [1]. {LONG}", [("Up.", 1)]),
        ("**Outlook.** It rose [1].", [("It rose.", 1)]),
        ("Dr. Kim led Acme Inc. in Jan. 2024 [1].", [("Dr. Kim led Acme Inc. in Jan. 2024.", 1)]),
        ("It is in the U.S. [1] Acme left [2].", [("It is in the U.S.", 1), ("Acme left.", 2)]),
        ("- Up [1]\n- Down [2]\n- Flat", [("Up", 1), ("Down", 2)]),
        ("**CEO:** Kim [1]\n**CFO:** Lee [2]", [("CEO: Kim", 1), ("CFO: Lee", 2)]),
        (
            "营收增长[1]。利润下降。[2]成本不变[3]。",
            [("营收增长。", 1), ("利润下降。", 2), ("成本不变。", 3)],
        ),
        ("It holds 10<sup>6</sup> [1].", [("It holds 10⁶.", 1)]),
        ("*It rose [1]. It fell [2].*", [("It rose.", 1), ("It fell.", 2)]),
        ("See [One. Two](https://a.example) [1].", [("See One. Two.", 1)]),
        ("Sources: [1][2]\n\n[1] https://s1.example/\n[2] A title. A site.", []),
        ("It rose [9]. `a[1]`", []),
        ("|Firm|News|\n|-|-|\n|A|Up 5% [1]<br>A CFO [2]|", [("Up 5%", 1), ("A CFO", 2)]),
        ("|Firm|Staff|Sales|From|\n|-|-|-|-|\n|A|40|$2m [2]|[1]|", [("40", 1), ("$2m", 2)]),
        ("|Firm|Staff|Source|\n|-|-|-|\n|A|40|Reuters, 2024 [1]|", [("40", 1)]),
        ("|Firm|Staff|\n|-|-|\n|A [1]|40|", [("A", 1), ("40", 1)]),
        ("|Firm|Staff [1]|Sales|\n|-|-|-|\n|A|40|$2m|", [("40", 1)]),
        ("|Source|Share|\n|-|-|\n|Wind|40% [1]|", [("40%", 1)]),
        ("It rose 5%. It fell 3%.\n[1][2]", [("It rose 5%.", 1, 2), ("It fell 3%.", 1, 2)]),
        ("It rose 5%\n*Source: [1]*", [("It rose 5%", 1)]),
        (f"{LONG}\n\nIt rose 5%. Up [2].\n\nSource: [1]", [("It rose 5%.", 2), ("Up.", 2)]),
        (f"Up [2]. {LONG}\n\n*Sources: [1][3]*", [("Up.", 2), (LONG, 1, 3)]),
        ("- 5%\n  - 3%\n- 2% [2]\n\nSource: [1]", [("5%", 1), ("3%", 1), ("2%", 2)]),
        ("- 5%\n\n  Source: [2]\n- 3%\n\nSource: [1]", [("5%", 2), ("3%", 1)]),
        ("|Firm|Staff|\n|-|-|\n|A|40|\n|B|9 [2]|\n\nSource: [1]", [("40", 1), ("9", 2)]),
        (f"{LONG}\n\n---\n\nSource: [1]\n\n## In 2024\n\nSource: [2]", []),
        ("> We grew 5%.\n> — Kim [1]", [("We grew 5%.", 1), ("— Kim", 1)]),
        ("**CEO:** Kim, since 2020.\n**CFO:** Lee [2]", [("CFO: Lee", 2)]),
        ("[1] says that it rose. It fell [2].", [("says that it rose.", 1), ("It fell.", 2)]),
        ("## References\n\n1. Report, 2024 [1]\n\n## Next\n\n- Up [2]", [("Up", 2)]),
        ("**Sources:**\n- Reuters, 3 May 2024 [1]\n\nUp [2].", [("Up.", 2)]),
        ("Up ([1], [2]). Down (Source: [3]).", [("Up.", 1, 2), ("Down.", 3)]),
        ("Up (in 2024 [1]). Down [[2]].", [("Up (in 2024).", 1), ("Down.", 2)]),
        ("利润下降[1]、[2]。", [("利润下降。", 1, 2)]),
        ("It has approx. 5 plants (est. 2019) [1].", [("It has approx. 5 plants (est. 2019).", 1)]),
    ],
)
def test_claims_and_their_sources(text, expected):
    assert split(text) == expected


def test_a_claim_holds_its_footnotes_and_whole_tags():
    pieces = report.render("Hello. *It rose.[1] It* fell [2].", URLS).pieces
    assert [re.sub(r"<a [^>]*>", "<a>", piece) for piece in pieces] == [
        *("<p>Hello. ", "<em>It rose.<a>1</a></em>", " "),
        *("<em>It</em> fell\u202f<a>2</a>.", "</p>\n"),
    ]


def test_a_cell_knows_its_row_and_column_and_a_repeat_has_its_own_key():
    text = "# Peers\n\n|Firm|Staff|\n|-|-|\n|Acme|40 [1]|\n|Bolt|40 [1]|"
    first, second = report.render(text, URLS).claims
    assert (first.context, second.context) == ("Peers › Acme, Staff", "Peers › Bolt, Staff")
    assert first.key != second.key and claims.named(second.key).text == "40"


def test_a_nested_item_knows_the_items_above_it():
    text = "- **Acme:**\n  - Asia\n    - Staff: 40 [1]\n  - Sales: 5 [1]\n- Bolt has 3 [2]"
    found = report.render(text, URLS).claims
    assert [claim.place for claim in found] == ["Acme, Asia: ", "Acme: ", ""]
    assert found[1].context == "Acme"


def test_deep_emphasis_is_not_repeated_for_every_sentence():
    text = "*a " * 300 + "It rose [1]. " * 300 + " a*" * 300
    assert len(report.render(text, URLS).html) < 20 * len(text)


PIECES = [
    "It rose",
    ". ",
    ".",
    " ",
    "[1]",
    " [2]",
    "[9]",
    "*",
    "**",
    "~~",
    "\n",
    "<br>",
    "。",
    "增",
]
PIECES += [
    "`a. B`",
    "[A. B](https://a.example)",
    "<sub>a. B</sub>",
    '"',
    "\n\n- ",
    "|",
    "\n|-|-|\n",
]


@settings(max_examples=400)
@given(st.lists(st.sampled_from(PIECES), max_size=30).map("".join))
def test_splitting_keeps_every_word_and_nests_properly(text):
    tokens = report.parse(text, URLS)
    words = report.text_of(tokens)
    found = claims.mark(tokens, URLS)
    assert report.text_of(tokens) == words
    drawn = [node for node in SyntaxTreeNode(tokens).walk() if node.type == "claim"]
    assert [node.meta["claim"] for node in drawn] == found
    assert len(report.render(text, URLS).pieces) == 2 * len(found) + 1
