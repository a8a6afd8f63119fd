"""Amounts in a page, however they are spelled."""

import functools
import re
from collections.abc import Iterator
from dataclasses import dataclass
from decimal import Decimal

from runs.evidence.matching.text import SearchableText


def _table(groups: dict[str, str]) -> dict[str, str]:
    return {word: meaning for meaning, words in groups.items() for word in words.split(",")}


def _any(words: dict[str, str] | list[str]) -> str:
    return "|".join(sorted(map(re.escape, words), key=len, reverse=True))


SCALES = _table(
    {
        "1e2": "hundred",
        "1e3": "k,thousand,tsd,tausend",
        "1e4": "万,萬,만",
        "1e5": "lakh,lakhs",
        "1e6": "m,mn,mm,mil,mill,mln,mio,million,millions,millionen,millones,millon,"
        "milioni,milione,milhoes,milhao,miljoen,miljoner,millioner,百万,ล้าน,مليون",
        "1e7": "cr,crore,crores",
        "1e8": "亿,億,억",
        "1e9": "b,bn,bil,bln,mia,md,mds,mrd,mld,billion,milliard,milliards,milliarde,"
        "milliarden,miliardi,miljard,miljarder,milliarder,bilhoes,"
        "mil millones,mil milhoes,thousand million,พันล้าน,مليار",
        "1e12": "t,tn,trn,trillion,billionen,billones,万亿,兆,조",
    }
)
CURRENCIES = _table(
    {
        "USD": "$,us$,us $,usd,dollars,dollar,us dollars,u.s. dollars,us-dollar,dolares",
        "EUR": "€,eur,euro,euros,d'euros,de euros,di euro",
        "GBP": "£,gbp,pounds,pounds sterling",
        "JPY": "¥,jpy,yen,円",
        "CNY": "cny,rmb,yuan,元",
        "INR": "₹,inr,rs,rs.,rupees",
        "CHF": "chf,francs,swiss francs,franken",
        "CAD": "c$,ca$,cad,canadian dollars",
        "AUD": "a$,au$,aud,australian dollars",
        "BRL": "r$,brl,reais",
        "HKD": "hk$,hkd",
        "SGD": "s$,sgd",
        "NZD": "nz$,nzd",
        **{code.upper(): code for code in ("sek", "nok", "dkk", "pln", "zar", "krw", "mxn")},
    }
)
WORDS = _table(
    {
        "2": "two", "3": "three", "4": "four", "5": "five", "6": "six", "7": "seven",
        "8": "eight", "9": "nine", "10": "ten", "11": "eleven", "12": "twelve", "13": "thirteen",
        "14": "fourteen", "15": "fifteen", "16": "sixteen", "17": "seventeen", "18": "eighteen",
        "19": "nineteen", "20": "twenty", "30": "thirty", "40": "forty", "50": "fifty",
        "60": "sixty", "70": "seventy", "80": "eighty", "90": "ninety",
    }
)  # fmt: skip
PERCENT = ["%", "percent", "per cent", "pct", "prozent", "pour cent", "por ciento", "procent"]
# Units that may touch their number. Any other letter makes it a code, such as 5G or 14th.
UNITS = "x|km|cm|kg|mg|ml|ha|ft|mi|lbs?|[kmgt]wh?|[kmgt]b|[kmg]hz|kv|bps?|pp|nm|mph|hp"

_DIGITS = r"[0-9]{1,3}(?: [0-9]{3})+(?![0-9])(?:[.,][0-9]+)?|[0-9]+(?:[.,'][0-9]+)*|\.[0-9]+"
_AMOUNT = re.compile(
    rf"(?<![a-z0-9])(?P<open>\()?(?P<sign>-|minus |negative )?(?:(?P<before>{_any(CURRENCIES)}) ?)?"
    rf"(?P<inner>[-(])?(?P<digits>{_DIGITS}|(?:{_any(WORDS)})(?![a-z]))(?P<shut>\))?"
    rf"(?:(?P<gap>[ -]?)(?P<scale>{_any(SCALES)})(?![a-z0-9°]))?"
    rf"(?:(?(scale)\.?) ?(?P<after>{_any([*CURRENCIES, *PERCENT])})(?![a-z]| ?[0-9]))?"
)
_JOINED_BEFORE = re.compile(
    r"""(?: [0-9][-/:.,]                         # 10-20, 3/4, 9:30
          | [a-z][._/] | [_\#]                   # v.2, #12
          | [a-z](?<!mid)(?<!pre)(?<!post)-      # A-320, but not mid-2020
          | \+[0-9]{1,3}[ ]\(?(?:[0-9]{1,4}\)?[ ])*  # +44 20 7946
          | (?<![0-9.,:])0[0-9]{1,4}\)?[ ](?:[0-9]{1,4}[ ])*  # 020 7946
        )\Z""",
    re.VERBOSE,
)
_JOINED_AFTER = re.compile(rf"[-/:][0-9]|\) ?[0-9]{{3}}|_|(?!(?:{UNITS})(?![a-z0-9]))[a-z0-9]")
_YEAR = re.compile("(?:19|20)[0-9]{2}")
_COUNTED = re.compile(r"\+? (?:[a-z-]+ )?(?:[a-z]{3,}s|people|staff)\b")
_COMPOUND = re.compile(rf" (?:{_any([w for w in SCALES if len(w) > 3])})\b")
_SHARES_SCALE = re.compile(
    rf" (?:and a half|dozen|[0-9]/[0-9])"
    rf"| (?:to|and|or|-) [$€£]?[0-9.,]+ ?(?:{_any([w for w in SCALES if len(w) > 1])})\b"
)
_NUMBER_WORD = re.compile(rf"[ -](?:{_any([*WORDS, *SCALES])}|one|first|second|third|fifth)s?\b")
# The whole part and the decimals of 1,234,567.8, of 1.234.567,8 and of 12,34,567.8.
_ENGLISH = re.compile(r"([1-9][0-9]{0,2}(?:,[0-9]{3})+|[0-9]*)(?:\.([0-9]+))?")
_CONTINENTAL = re.compile(r"([1-9][0-9]{0,2}(?:\.[0-9]{3})+|[0-9]*)(?:,([0-9]+))?")
_INDIAN = re.compile(r"([1-9][0-9]?(?:,[0-9]{2})*,[0-9]{3})(?:\.([0-9]+))?")


@dataclass(frozen=True, slots=True)
class Amount:
    start: int
    end: int
    number: Decimal
    unit: str
    """A currency's code, `%`, or nothing."""


def scan(page: SearchableText) -> Iterator[Amount]:
    text = page.prose
    for match in _AMOUNT.finditer(text):
        start = match.end("open") if match["open"] else match.start()
        end = match.end() - (match.end("shut") == match.end())
        number = read(match["digits"], page.is_continental)
        if number is None or not _stands_alone(page, match, start, end):
            continue
        currency = CURRENCIES.get(match["after"]) or CURRENCIES.get(match["before"], "")
        if match["before"] == "$" or not currency:  # "$5 million CAD" is Canadian.
            unit = currency or ("%" if match["after"] else "")
        else:
            unit = CURRENCIES.get(match["before"], currency)
        if scale := match["scale"]:
            # With no currency, "300 m" is more likely metres and "40t" tonnes.
            if not currency and (
                scale in ("t", "mm") or (len(scale) == 1 and scale.isascii() and match["gap"])
            ):
                end = match.end("digits")
            elif _is_a_name(page, match, currency):
                continue
            else:
                number *= Decimal(SCALES[scale])
        if _is_only_a_part(text, match, start, end) or (
            currency == "GBP" and text.startswith(" of ", end) and match["after"]
        ):
            continue
        yield Amount(start, end, -number if _is_negative(text, match) else number, unit)


def leading(value: SearchableText) -> Amount | None:
    """The amount that a value starts with. "Seven" alone is more likely a name."""
    amount = next(scan(value), None)
    is_leading = amount and not amount.start and (amount.unit or not value.folded[0].isalpha())
    return amount if is_leading else None


def _is_a_name(page: SearchableText, match: re.Match[str], currency: str) -> bool:
    """3M, 4K and 401k are no amounts, but "3m users" is."""
    if currency or len(match["scale"]) > 1 or not match["scale"].isascii():
        return False
    is_all = match.span() == (0, len(page.folded))
    return not (is_all or "." in match["digits"] or _COUNTED.match(page.prose, match.end()))


def _is_only_a_part(text: str, match: re.Match[str], start: int, end: int) -> bool:
    """The 2 of "2 to 3 million", "2 1/2" or "two dozen", or the year of a copyright line."""
    follows = _COMPOUND if match["scale"] else _SHARES_SCALE
    before = text[max(start - 12, 0) : start]
    if _YEAR.fullmatch(match[0]):
        return re.search(r"(?:(?<!\w)°|copyright|\(c\)) ?\Z", before) is not None
    return bool(follows.match(text, end)) or before.endswith(tuple("兆亿億万萬조억만"))


@functools.lru_cache(5000)
def read(digits: str, is_continental: bool) -> Decimal | None:
    if digits in WORDS:
        return Decimal(WORDS[digits])
    if len(digits) > 60 or re.match("0[0-9]", digits):  # 007 is a code.
        return None
    if digits.isdecimal():
        return Decimal(digits)
    digits = re.sub("[ '](?=[0-9]{3})", "", digits)
    usual = [_CONTINENTAL, _ENGLISH] if is_continental else [_ENGLISH, _CONTINENTAL]
    for notation in [*usual, _INDIAN]:
        if found := notation.fullmatch(digits):
            return Decimal(f"{re.sub('[.,]', '', found[1]) or 0}.{found[2] or ''}")
    return None


def _stands_alone(page: SearchableText, match: re.Match[str], start: int, end: int) -> bool:
    """False for part of a code, a range, a time, a fraction or a telephone number."""
    text = page.prose
    before = text[max(start - 24, 0) : start]
    if _JOINED_BEFORE.search(before) or _JOINED_AFTER.match(text, end):
        return False
    if match["digits"] in WORDS:
        follows_word = re.search(rf"(?:{_any(WORDS)}|hundred|thousand|million)(?: and)? \Z", before)
        return not follows_word and not _NUMBER_WORD.match(text, end)
    # "50-year" is fifty, but "10-K" is a name.
    return not re.match("-[A-Z]", page.original(end, end + 2))


def _is_negative(text: str, match: re.Match[str]) -> bool:
    if match["sign"] or match["inner"]:
        return True
    # Accounts put losses in brackets. In prose, brackets are only an aside.
    is_closed = bool(match["shut"]) or text[match.end() : match.end() + 1] == ")"
    before = text[max(match.start() - 20, 0) : match.start()]
    is_in_accounts = not before or before.endswith(("\n", "| ", ": ", " of ", " was ", " were "))
    return (
        bool(match["open"])
        and is_closed
        and is_in_accounts
        and not _YEAR.fullmatch(match["digits"])
    )
