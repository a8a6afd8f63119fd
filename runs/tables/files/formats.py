"""A number or a date as Excel shows it under a number format, in English."""

import operator
import re
from dataclasses import dataclass
from datetime import datetime, timedelta
from decimal import ROUND_HALF_UP, Decimal, localcontext
from fractions import Fraction
from functools import lru_cache

_TOKEN = re.compile(
    r'"[^"]*"|[\\_*].|\[[^][]*\]|general|am/pm|a/p|e[+-]|y+|m+|d+|h+|s+|.', re.I | re.S
)
_DATE_CODE = re.compile(r"y+|m+|d+|h+|s+|\[(?:h+|m+|s+)\]|am/pm|a/p")
_CONDITION = re.compile(r"\[(<=|>=|<>|<|>|=)(-?\d+(?:\.\d+)?)\]")
_COMPARE = {
    "<": operator.lt,
    "<=": operator.le,
    "=": operator.eq,
    ">": operator.gt,
    ">=": operator.ge,
    "<>": operator.ne,
}
_DIGITS = ("0", "#", "?")
_DATE_PARTS = {"y": "%y", "yy": "%y", "mmm": "%b", "mmmm": "%B", "ddd": "%a", "dddd": "%A"}
_EPOCH = datetime.fromisoformat("1899-12-30")


@dataclass(frozen=True, slots=True)
class _Section:
    """A format has one each for positive numbers, negative ones and zero."""

    codes: list[str]
    texts: list[str]
    """What each code shows if it stands for itself."""
    is_date: bool
    condition: re.Match[str] | None


def show(value: float, shape: str) -> str:
    sections = _sections(shape)
    section = _section_for(value, sections)
    try:
        if section.is_date:
            return " ".join(_date(value, section).split())
        with localcontext(prec=400, rounding=ROUND_HALF_UP):
            text = " ".join(_number(_decimal(abs(value)), section).split())
    except (ArithmeticError, ValueError):  # Excel shows ####.
        return _general(_decimal(value))
    # A section for negative numbers brings its own sign or brackets.
    has_sign = value < 0 and section is sections[0] and re.search("[1-9]", text)
    return f"-{text}" if has_sign else text


def is_date(shape: str) -> bool:
    """Not a time of day or a duration."""
    return any(code[0] in "yd" for code in _sections(shape)[0].codes)


@lru_cache(maxsize=1000)
def _sections(shape: str) -> list[_Section]:
    parts: list[list[str]] = [[]]
    for token in _TOKEN.findall(shape[:255] or "General"):
        if token == ";":
            parts.append([])
        else:
            parts[-1].append(token)
    return [
        _Section(
            [token.lower() for token in part],
            [_literal(token) for token in part],
            any(_DATE_CODE.fullmatch(token.lower()) for token in part),
            next(filter(None, map(_CONDITION.fullmatch, part)), None),
        )
        for part in parts[:3]
        if part is parts[0] or "@" not in part
    ]


def _literal(token: str) -> str:
    if token.startswith("[$"):  # A currency and a language, such as [$€-407].
        return token[2:-1].partition("-")[0]
    if token[0] in "[_*":  # A colour, or padding.
        return ""
    return token[1:] if token[0] == "\\" else token.strip('"')


def _section_for(value: float, sections: list[_Section]) -> _Section:
    if sections[0].condition:
        for section in sections:
            if not (rule := section.condition) or _COMPARE[rule[1]](value, float(rule[2])):
                return section
    at = 1 if value < 0 else 2 if value == 0 else 0
    return sections[at if at < len(sections) else 0]


def _decimal(value: float) -> Decimal:
    # Excel holds 15 digits. What a float shows beyond them is noise.
    return Decimal(value) if isinstance(value, int) else Decimal(f"{value:.15g}")


def _general(number: Decimal) -> str:
    return f"{number:f}"


def _number(number: Decimal, section: _Section) -> str:
    codes, texts = section.codes, section.texts.copy()
    slots = [at for at, code in enumerate(codes) if code in _DIGITS]
    if not slots:
        pairs = zip(codes, texts, strict=True)
        return "".join(_general(number) if c in ("general", "@") else text for c, text in pairs)
    if "/" in codes[slots[0] :] and "?" in codes:
        return _fraction(number, codes)
    number *= 100 ** codes.count("%")
    end = next((at for at, code in enumerate(codes) if code in ("e+", "e-")), len(codes))
    point = codes.index(".") if "." in codes[:end] else end
    whole, places = [at for at in slots if at < point], [at for at in slots if point < at < end]
    is_grouped = False
    for at, code in enumerate(codes):
        if code == "," and at and codes[at - 1] in (*_DIGITS, ","):
            texts[at] = ""
            if whole and at < whole[-1]:
                is_grouped = True
            else:  # After the last digit, it counts in thousands.
                number /= 1000
    if end < len(codes):
        power = Decimal(f"{number:.{len(places)}e}").adjusted() if number else 0
        number = number.scaleb(-power)
        texts[end:] = [f"E{power:+0{codes[end:].count('0') + 1}d}"]
    digits, _, decimals = f"{number:.{len(places)}f}".partition(".")
    digits = digits.lstrip("0").zfill(sum(codes[at] == "0" for at in whole))
    if is_grouped and digits:
        digits = f"{int(digits):,}"
    for at in reversed(whole[1:]):
        texts[at], digits = digits[-1:], digits[:-1]
    decimals = decimals.rstrip("0").ljust(sum(codes[at] == "0" for at in places), "0")
    for order, at in enumerate(places):
        texts[at] = decimals[order : order + 1]
    if point < end and not decimals:
        texts[point] = ""
    first = whole[0] if whole else point
    texts[first] = digits + ("" if whole else texts[first])
    return "".join(texts)


def _fraction(number: Decimal, codes: list[str]) -> str:
    above, _, below = "".join(codes).partition("/")
    if fixed := re.match(r"[1-9]\d*", below):
        parts = int(fixed[0])
    else:
        parts = Fraction(number).limit_denominator(10 ** below.count("?") - 1).denominator
    count = round(number * parts)
    whole, rest = divmod(count, parts) if " " in above.strip() else (0, count)
    return f"{whole or ''} {rest}/{parts}" if rest else str(whole)


def _date(serial: float, section: _Section) -> str:
    if serial < 0:
        raise ValueError("before 1900")
    codes, texts = section.codes, section.texts.copy()
    places = min(codes.count("0"), 3)
    seconds = round(serial * 86400, places)
    # Excel counts a 29 February 1900, which never was.
    moment = _EPOCH + timedelta(days=serial < 60, seconds=seconds)
    is_twelve_hour = "am/pm" in codes or "a/p" in codes
    hour = (moment.hour % 12 or 12) if is_twelve_hour else moment.hour
    slots = [at for at, code in enumerate(codes) if _DATE_CODE.fullmatch(code)]
    units = ["", *(codes[at].lstrip("[")[0] for at in slots), ""]
    for order, at in enumerate(slots):
        code, (before, unit, after) = codes[at], units[order : order + 3]
        if code[0] == "[":
            elapsed = int(seconds // {"h": 3600, "m": 60, "s": 1}[unit])
            texts[at] = str(elapsed).zfill(len(code) - 2)
        elif unit == "a":
            texts[at] = ("PM" if moment.hour >= 12 else "AM")[: len(code) // 2]
        elif unit == "y" or (unit in "md" and len(code) > 2):
            texts[at] = moment.strftime(_DATE_PARTS.get(code[:4], "%Y"))
        else:
            m = moment.minute if before == "h" or after == "s" else moment.month
            part = {"d": moment.day, "h": hour, "m": m, "s": moment.second}[unit]
            texts[at] = str(part).zfill(min(len(code), 2))
    zeros = [at for at, code in enumerate(codes) if code == "0"]
    for at, digit in zip(zeros, f"{moment:%f}", strict=False):
        texts[at] = digit
    return "".join(texts)
