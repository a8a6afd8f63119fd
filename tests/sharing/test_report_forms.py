"""What models write is right in the exports too."""

import docx
from markdown_it import MarkdownIt

from runs.seltz.envelope import Output, Source
from runs.sharing.exports import markdown
from runs.sharing.exports.contents import Contents
from tests.sharing.test_word import COVER, written

SOURCES = [Source(1, "https://s1.example/")]
REPORT = """```markdown
| News |
| - |
| Grew 5% <br>Hired a CFO |

CO<sub>2</sub> on 40 m<sup>2</sup> <sup id=x>3</sup> [1](https://s1.example/)

**CEO:** Kim
**CFO:** Lee

**营收增长（同比）。**下一句。これは**「重要」**です

1. الإيرادات ارتفعت بنسبة 5%.

See https://acme.example/report.
```"""


def test_in_markdown_as_any_reader_shows_it():
    text = markdown.write([Contents.read(Output(REPORT, "", SOURCES, {}), COVER, {})]).decode()
    html = MarkdownIt("commonmark").enable("table").render(text)
    for expected in (
        "<td>Grew 5% <br>Hired a CFO</td>",
        "CO<sub>2</sub> on 40 m<sup>2</sup> &lt;sup id=x&gt;",
        "Kim<br />\n<strong>CFO:",
        "<strong>营收增长（同比）。</strong>下一句。これは<strong>「重要」</strong>です",
        '<a href="https://acme.example/report">https://acme.example/report</a>.',
    ):
        assert expected in html
    assert "[^1]: <https://s1.example/>" in text


def test_in_word():
    file = docx.Document(written(REPORT, sources=SOURCES))
    assert file.tables[0].cell(1, 0).text == "Grew 5% \nHired a CFO"
    runs = [run for paragraph in file.paragraphs for run in paragraph.runs]
    assert [(r.font.subscript, r.font.superscript) for r in runs if r.text == "2"] == [
        (True, False),
        (False, True),
    ]
    assert "营收增长（同比）。" in [run.text for run in runs if run.bold]
    assert "CEO: Kim\nCFO: Lee" in [paragraph.text for paragraph in file.paragraphs]
    assert [p.text[:2] for p in file.paragraphs if p._p.xpath(".//w:bidi")] == ["1."]
    assert file.paragraphs[-3].hyperlinks[0].url == "https://acme.example/report"
    assert len(file.element.xpath("//w:footnoteReference")) == 1


def test_a_footnote_after_a_figure_is_no_power_in_word():
    file = docx.Document(written("Staff: 40 [1], or **41**[1], in Oslo [1].", sources=SOURCES))
    assert [p.text for p in file.paragraphs if "Staff" in p.text] == [
        "Staff: 40\u00a0, or 41\u00a0, in Oslo."
    ]


def test_emphasis_of_any_depth_is_exported():
    text = "*a " * 2000 + "deep [1]" + " a*" * 2000
    text += f"\n\n![{text}](https://a.example/)"
    assert b"deep" in markdown.write([Contents.read(Output(text, "", SOURCES, {}), COVER, {})])
    assert any("deep" in p.text for p in docx.Document(written(text, sources=SOURCES)).paragraphs)
