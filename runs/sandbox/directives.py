"""A question can choose its outcome: [sandbox: failed timeout], [sandbox: 30s], [sandbox: 402]."""

import re
from dataclasses import dataclass

from runs.seltz import errors
from runs.seltz.envelope import STOP_REASONS

DIRECTIVE = re.compile(r"\[sandbox:([^\]]{0,80})\]")


@dataclass
class Directives:
    question: str
    """The query without them."""
    seconds: float | None = None
    outcome: tuple[str, str] = ("completed", "finished")
    drift: bool = False

    @classmethod
    def read(cls, query: str) -> "Directives":
        found = cls(DIRECTIVE.sub("", query).strip())
        for directive in DIRECTIVE.findall(query):
            match directive.split():
                case [status, reason] if reason in STOP_REASONS.get(status, ()):
                    found.outcome = (status, reason)
                case ["drift"]:
                    found.drift = True
                case [word] if re.fullmatch(r"\d{1,6}(\.\d+)?s", word):
                    found.seconds = float(word[:-1])
                case [word] if word in map(str, errors.BY_STATUS):
                    raise errors.BY_STATUS[int(word)]("The question asked for this refusal")
                case _:
                    unknown = directive.strip()
                    raise errors.InvalidRequest(f"The sandbox has no directive `{unknown}`")
        return found
