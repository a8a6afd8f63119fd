"""The words by which matching tells what a field holds and what a sentence is about."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


def _topics(kind: str, *topics: str) -> dict[frozenset[str], str]:
    return dict.fromkeys(map(_words, topics), kind)


# Each topic is the words for one thing. A value under another topic of its kind is another fact.
TOPICS = {
    **_topics(
        "count",
        "employees employee employs employed employing employ staff staffers headcount workforce "
        "workers people persons payroll personnel team colleagues fte ftes jobs professionals "
        "associates mitarbeiter mitarbeitende beschaftigte beschaftigt salaries employes "
        "collaborateurs empleados dipendenti medewerkers",
        "offices office locations sites branches stores shops outlets standorte bureaux",
        "board directors trustees",
        "customers customer clients users user subscribers accounts kunden",
        "countries markets nations",
    ),
    **_topics(
        "money",
        "revenue revenues turnover turned sales arr umsatz",
        "funding raised raises raise raising round financing investment backing",
        "valuation valued worth capitalisation capitalization cap",
        "profit profits income earnings loss losses ebitda gewinn",
        "price prices priced pricing cost costs fee fees paid consideration",
        "debt borrowings",
    ),
    **_topics(
        "person",
        "ceo executive run runs led leads boss managing",
        "cfo financial",
        "cto",
        "coo",
        "chair chairman chairwoman",
        "founder founders cofounder founded",
    ),
}
# The words of a field's name that tell its kind, besides the topics.
KINDS = {
    "percent": _words("percent percentage pct growth margin share stake yield cagr"),
    "year": _words("year founded established incorporated since born date"),
    "code": _words("version release model code zip postcode id number rank ranking"),
    "money": _words("usd eur gbp dollars euros salary budget assets aum spend amount"),
    "count": _words("count num"),
    "place": _words("city town country state region location headquarters hq address"),
    "ordinary words": _words(
        "industry sector category type kind status stage role title position description summary "
        "segment tags keywords features services technology business focus ownership"
    ),
    "measure": _words(
        "rate ratio change millions billions thousands metres meters miles tonnes tons years "
        "months days hours minutes seconds"
    ),
}
SAYS_NOTHING = _words("value values answer result results data item items total name")
NAME_FIELDS = _words("name company firm organisation organization business vendor brand entity")
RIVAL_FIELDS = _words("competitors competitor rivals peers alternatives")
PLACE_WORDS = _words(
    "based headquartered headquarters hq located location office offices address seat city town "
    "country home"
)
UNITS = _words(
    "am pm h hr hour min minute sec second day week month year km m cm mm mile ft kg g t lb "
    "mw gw kw mwh gwh kwh gb mb tb x star point sq square"
)
SMALL_WORDS = _words(
    "a an the this that these those its it their they our we his he her she you your i there who "
    "which what when where how while and or but as at by for from in into of on to with without "
    "across after before since over under about around some nearly almost only just roughly "
    "approximately more than all each every both per is are was were has have had will also now "
    "then today currently last next plus versus worldwide globally if so not no another other"
)
# What two sentences may share without being alike.
STOP_WORDS = SMALL_WORDS | _words(
    "be been being am do does did done having would could should can may might must shall them him "
    "me my us hers theirs itself himself herself themselves whom whose why here such some any most "
    "much many very too up out off down again once until during through between among against "
    "within upon onto because although though however whether either neither nor yet still even "
    "yes own same well including according ll ve re "
    "der die das den dem des ein eine einer und oder mit von vom im ist sind auf fur zu zum bei "
    "le la les un une du de et ou est sont dans pour par sur au aux que qui el los las una del en "
    "con por para es se il di da che em um uma het een van op "
    "في من على الى عن مع هذا هذه التي الذي"
)
# The forms that a stemmer cannot join.
BASE_FORMS = {
    form: group.split("/")[0]
    for group in _words(
        "become/became begin/began/begun break/broke/broken bring/brought build/built buy/bought "
        "child/children choose/chose/chosen come/came die/death/dead draw/drew/drawn "
        "drive/drove/driven fall/fell/fallen fight/fought fly/flew/flown give/gave/given "
        "go/went/gone grow/grew/grown/growth hold/held keep/kept know/knew/known lead/led "
        "leave/left lose/lost/loss/losses make/made man/men marry/marriage meet/met pay/paid "
        "rise/rose/risen run/ran say/said see/saw/seen sell/sold/sale/sales send/sent "
        "sing/sang/sung speak/spoke/spoken spend/spent take/took/taken teach/taught tell/told "
        "think/thought win/won/winner woman/women write/wrote/written january/jan february/feb "
        "april/apr august/aug september/sep/sept october/oct november/nov december/dec"
    )
    for form in group.split("/")
}
