"""How a workbook's cells look."""

from html import escape
from typing import NamedTuple

from runs.sharing.exports.cover import printable

GENERAL = "General"
FIRST_OWN_FORMAT = 164  # Lower numbers are Excel's.
# The indent keeps text clear of a number on its left.
LEFT, RIGHT = 'horizontal="left" indent="1"', 'horizontal="right" indent="2"'


class Style(NamedTuple):
    font: str = ""
    ink: str = "000000"
    fill: str = ""
    align: str = ""
    is_ruled: bool = False


STYLES = {
    "": Style(),
    "header": Style("<b/>", fill="EFEEFC", is_ruled=True),
    "right header": Style("<b/>", fill="EFEEFC", align=RIGHT, is_ruled=True),
    "bold": Style("<b/>"),
    "left": Style(align=LEFT),
    "link": Style("<u/>", ink="4F46C8"),
    "corrected": Style("<i/>", fill="FFF3C4"),
    "withheld": Style("<i/>", ink="5C5C6B", fill="EDEDF0"),
}
_FILLS = list(dict.fromkeys(style.fill for style in STYLES.values() if style.fill))


class Styles(dict[tuple[str, str, bool], int]):
    """Numbers each key of STYLES, number format and wrapping, as cells come to use them."""

    def __missing__(self, look: tuple[str, str, bool]) -> int:
        return self.setdefault(look, len(self) + 1)

    def xml(self) -> str:
        shapes = dict.fromkeys(shape for _, shape, _ in self if shape != GENERAL)
        numbers = {shape: number for number, shape in enumerate(shapes, FIRST_OWN_FORMAT)}
        formats = [
            f'<numFmt numFmtId="{number}" formatCode="{escape(printable(shape))}"/>'
            for shape, number in numbers.items()
        ]
        fonts = [
            f'<font>{style.font}<sz val="11"/><color rgb="FF{style.ink}"/>'
            '<name val="Calibri"/><family val="2"/></font>'
            for style in STYLES.values()
        ]
        # Excel keeps the first two for itself.
        fills = [f'<fill><patternFill patternType="{p}"/></fill>' for p in ("none", "gray125")] + [
            f'<fill><patternFill patternType="solid"><fgColor rgb="FF{fill}"/></patternFill></fill>'
            for fill in _FILLS
        ]
        borders = [
            f"<border><left/><right/><top/>{bottom}<diagonal/></border>"
            for bottom in ("<bottom/>", '<bottom style="thin"><color auto="1"/></bottom>')
        ]
        plain = '<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>'
        looks = [_look(name, numbers.get(shape, 0), wraps) for name, shape, wraps in self]
        lists = {
            "numFmts": formats,
            "fonts": fonts,
            "fills": fills,
            "borders": borders,
            "cellStyleXfs": [plain],
            "cellXfs": [plain, *looks],
            "cellStyles": ['<cellStyle name="Normal" xfId="0" builtinId="0"/>'],
        }
        return "".join(
            f'<{tag} count="{len(items)}">{"".join(items)}</{tag}>'
            for tag, items in lists.items()
            if items
        )


def _look(name: str, number_format: int, wraps: bool) -> str:
    style = STYLES[name]
    fill = _FILLS.index(style.fill) + 2 if style.fill else 0
    align = style.align or ("" if number_format else LEFT)
    return (
        f'<xf numFmtId="{number_format}" fontId="{list(STYLES).index(name)}" fillId="{fill}" '
        f'borderId="{style.is_ruled:d}" xfId="0" applyNumberFormat="1" applyFont="1" applyFill="1" '
        'applyBorder="1" applyAlignment="1">'
        f'<alignment {align} vertical="top" wrapText="{wraps:d}"/></xf>'
    )
