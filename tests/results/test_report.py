import re
from html.parser import HTMLParser

import pytest
from hypothesis import given
from hypothesis import strategies as st

from runs.results.report import opening, render

IDS = {n: f"https://s{n}.example/page" for n in (1, 2, 3, 7)}


def outline(text):
    """The HTML with each footnote as <n> and each stray marker as {text}."""
    html = render(text, IDS).html.strip().replace("\u202f", " ")
    html = re.sub(r'<a class="cite" href="#source-(\d+)"[^>]*>\1</a>', r"<\1>", html)
    html = re.sub(r'<span class="stray"[^>]*>(.*?)</span>', r"{\1}", html)
    html = re.sub(r' (target|rel|id)="[^"]*"', "", html)
    return html.removeprefix("<p>").removesuffix("</p>").replace("\n", "")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Sales rose [7].", "Sales rose <7>."),
        ("rose[1][2][3].", "rose<1><2><3>."),
        ("[1,2] [1, 2] [1; 2] [1,2][3]", "<1><2> <1><2> <1><2> <1><2><3>"),
        ("[1-3] [1–3] [1-2,7] [2-7]", "<1><2><3> <1><2><3> <1><2><7> <2><3><7>"),
        ("[^2] 增长【2】。", "<2> 增长<2>。"),
        ("See [9]. [1, 9] [10-20]", "See {[9]}. <1>{[9]} {[10-20]}"),
        ("In [2024] the [2.5] rating [kWh] [x]", None),
        ("[2020-2024] [0] [007] [1,000] [3-1] [1-999]", None),
        ("`row[1]`", "<code>row[1]</code>"),
        ("```\nrow[1]\n```", "<pre><code>row[1]</code></pre>"),
        (r"\[1]", "[1]"),
        ("[the filing](https://a.example/f)", '<a href="https://a.example/f">the filing</a>'),
        ("[1](https://a.example)", '<a href="https://a.example">1</a>'),
        ("[see [1]](https://a.example)", '<a href="https://a.example">see [1]</a>'),
        ("A record![1]", "A record!<1>"),
        ("grew [1] (as planned) [2](2024).", "grew <1> (as planned) <2>(2024)."),
        (
            "grew [1].\n\n[1]: https://b.example",
            'grew <1>.</p><p><1>: <a href="https://b.example">https://b.example</a>',
        ),
        ("[the filing][1]", "[the filing]<1>"),
        ("# Head [1]", "<h2>Head <1></h2>"),
        ("- **bold [1]**", "<ul><li><strong>bold <1></strong></li></ul>"),
        ("> quote [2]", "<blockquote><p>quote <2></p></blockquote>"),
        ("<script>x</script>", "&lt;script&gt;x&lt;/script&gt;"),
        ("<img onerror=x>", "&lt;img onerror=x&gt;"),
        ("[a](javascript:x) [b](/runs/1/cancel/) [c](data:image/png;x)", None),
        ("![chart](https://c.example/p?q=s)", '<a href="https://c.example/p?q=s">Image: chart</a>'),
        (
            "[![i](https://c.example)](https://d.example)",
            '<a href="https://d.example">Image: i</a>',
        ),
    ],
)
def test_citation_cases(text, expected):
    assert outline(text) == (expected or text)


def link(url):
    return f'<a href="{url}">{url}</a>'


WRAPPED = "The firm, which was founded in a garage and grew slowly at first, was sold to"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a [1]<br>b<BR/>c<br />\nd", "a <1><br>b<br>c<br>d"),
        ("CO<sub>2</sub> 40 m<SUP>2</SUP>", "CO<sub>2</sub> 40 m<sup>2</sup>"),
        ("rose<sup>[1]</sup>", "rose<1>"),
        ("<sub id=x>2</sub> <sup>2", "&lt;sub id=x&gt;2&lt;/sub&gt; &lt;sup&gt;2"),
        ("`<br>` <br class=x>", "<code>&lt;br&gt;</code> &lt;br class=x&gt;"),
        ("**A:** Kim [1]\n**B:** Lee", "<strong>A:</strong> Kim <1><br><strong>B:</strong> Lee"),
        (f"{WRAPPED}\n• two\n• three", f"{WRAPPED}<br>• two<br>• three"),
        (f"{WRAPPED}\n[1] https://a.example", f"{WRAPPED}<br><1> {link('https://a.example')}"),
        (f"{WRAPPED}\nAcme.", f"{WRAPPED}Acme."),
        ("**营收增长（同比）。**下一句[1]。", "<strong>营收增长（同比）。</strong>下一句<1>。"),
        ("**주요 결과(2024)**는 [1].", "<strong>주요 결과(2024)</strong>는 <1>."),
        ("これは**「重要」**です", "これは<strong>「重要」</strong>です"),
        ("See https://a.example/r.", f"See {link('https://a.example/r')}."),
        ("https://a.example/r[1], so", f"{link('https://a.example/r')}<1>, so"),
        ("(https://a.example/x_(y))", f"({link('https://a.example/x_(y)')})"),
        ("见https://a.example/r。好", f"见{link('https://a.example/r')}。好"),
        ("**https://a.example**", f"<strong>{link('https://a.example')}</strong>"),
        ("https:// and ftp://a.example", None),
        ("```markdown\n# Head [1]\n```\n", "<h2>Head <1></h2>"),
        ("```md\nCut off [1]", "Cut off <1>"),
        (
            "```md\na [1]\n```py\nb\n```\n```",
            'a <1></p><pre><code class="language-py">b</code></pre>',
        ),
        ("```md\na\n```\nb", '<pre><code class="language-md">a</code></pre><p>b'),
        ("rose [1](https://s1.example/page) [[2]](https://s2.example/page/#a)", "rose <1> <2>"),
        ("[1](https://s2.example/page)", '<a href="https://s2.example/page">1</a>'),
    ],
)
def test_what_models_write(text, expected):
    assert outline(text) == (expected or text)


def test_right_to_left_text_starts_at_the_right_with_its_list_marker():
    html = outline("1. Acme ارتفعت الإيرادات بنسبة 5% [1].\n\nIts name is مصر in Arabic.")
    assert '<ol dir="rtl"><li dir="rtl">' in html and '<p dir="ltr">Its name' in html


def test_a_table_scrolls_and_keeps_its_alignment_and_footnotes():
    html = outline("| a | b |\n|:-:|--:|\n| x [1] | 2 |")
    assert html.startswith('<div class="scroll"') and "style=" not in html
    assert '<td class="center">x <1></td><td class="right">2</td>' in html


def test_each_footnote_has_its_own_place_to_return_to():
    report = render("a [1] b [1, 2]", IDS)
    assert re.findall(r'id="(cite-.*?)"', report.html) == ["cite-1-1", "cite-1-2", "cite-2-1"]


def test_only_a_long_report_has_contents():
    text = "# One [1]\n\n## Two\n\n# Three\n\n"
    assert render(text, IDS).contents == []
    contents = render(text + "words " * 600, IDS).contents
    assert [(h.level, h.text) for h in contents] == [(2, "One"), (3, "Two"), (2, "Three")]


@pytest.mark.parametrize("marker", [">", "- ", "1. ", "[", "![", "*", "> - "])
def test_deep_nesting_loses_no_text(marker):
    html = outline(marker * 2000 + " deep [1]\n\nafter [2]")
    assert "deep" in html and "after <2>" in html


class Audit(HTMLParser):
    def handle_starttag(self, tag, attributes):
        assert tag not in ("script", "img", "iframe")
        for name, value in attributes:
            assert not name.startswith("on") and name not in ("src", "style")
            assert name != "href" or re.match(r"(https?://|mailto:|#source-[1237]$)", value)


PIECES = [*'[]()!<>*_`|#-\n 【】^,:\\"&', "1", "7", "9", "https://a.example", "javascript:x", "img"]
PIECES += ["<sub>", "</sub>", "<br>", "增", "**", ". A", "[1]", "مصر"]
markdown = st.lists(st.sampled_from(PIECES), max_size=40).map("".join)


@given(markdown)
def test_nothing_runs_loads_or_dangles(text):
    Audit().feed(render(text, IDS).html)


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("*As of May.*\n\n# Acme\n\nIt rose [1]. **No** doubt.", "It rose. No doubt."),
        ("**Yes.**\n\n- It holds .5% [1], too", "Yes. It holds .5%, too"),
        ("# Only a heading", "Only a heading"),
        ("", ""),
    ],
)
def test_the_opening_is_its_first_prose(text, expected):
    assert opening(text, IDS) == expected
