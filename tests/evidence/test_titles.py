import pytest

from runs.evidence.matching.titles import page_title


@pytest.mark.parametrize(
    ("markdown", "title"),
    [
        ('---\ndate: 2024\ntitle: "Acme: a year"\n---\n# Other', "Acme: a year"),
        ("---\ndate: 2024\n---\n# Results", "Results"),
        ("Title: Acme &amp; Co\r\n\r\n# Other", "Acme & Co"),
        ("## Sections\n\n# **Acme** [buys](/x) Bolt [¶](#top)", "Acme buys Bolt"),
        ("# Menu\n\n# We value your privacy\n\n## Cookie sales double", "Cookie sales double"),
        ("# [The Daily](https://daily.example/)\n\n# ![Logo](a.png)\n\n# Results", "Results"),
        ("Annual results\n====\n\nText", "Annual results"),
        ("```\n# a comment\n```\n\n## Install", "Install"),
        ("# <script>alert(1)</script>1. 年度报告", "1. 年度报告"),
        ("# " + "x" * 5000, "x" * 199 + "…"),
        ("Only text.\n\nTitle: Manager", ""),
        ("", ""),
    ],
    ids=lambda text: text[:20],
)
def test_the_title_of_a_page(markdown, title):
    assert page_title(markdown) == title
