"""Where a result breaks its schema. Nulls never do: they mean "not found"."""

import functools
import logging
import math
from collections.abc import Callable, Iterator
from contextvars import ContextVar
from itertools import islice
from typing import Any

from jsonschema import ValidationError
from jsonschema.validators import extend
from referencing import Registry

from runs import exactjson
from runs.schemas import check, response_format

log = logging.getLogger(__name__)

MAX_VIOLATIONS = 20
# A few lines of schema can ask for exponential work, so the work is capped by the input's size.
STEPS_PER_CHARACTER = 2
MAX_REPEATS = 100_000
PATTERN_SECONDS = 0.05

_steps_left = ContextVar[Iterator[int]]("steps_left")


def violations(output_schema: str, structured: str) -> list[tuple[str, str]]:
    """Paths and messages. Empty if there is none, or if the schema cannot be applied."""
    try:
        schema = response_format.inner_schema(exactjson.plain(output_schema))
        # jsonschema would match these with `re`, which has no time limit.
        if schema is None or '"patternProperties"' in output_schema:
            return []
        kind = check.validator_class(schema)
        # Left in, a reference back to the top would bring back the ordinary rules.
        schema.pop("$schema", None)
        _steps_left.set(iter(range(STEPS_PER_CHARACTER * (len(structured) + len(output_schema)))))
        # With an empty registry, no remote `$ref` is fetched.
        validator = _lenient(kind)(schema, registry=Registry())
        errors = islice(validator.iter_errors(exactjson.plain(structured)), MAX_VIOLATIONS)
        return [(".".join(map(str, e.absolute_path)), _brief(e.message)) for e in errors]
    except Exception as error:  # An imported run's schema can be wrong in any way.
        log.debug("A result could not be checked against its schema: %r", error)
        return []


@functools.cache
def _lenient(kind: Any) -> Any:
    def guarded(rule: Callable[..., Any]) -> Callable[..., Any]:
        def apply(validator: Any, value: Any, instance: Any, schema: Any) -> Any:
            if next(_steps_left.get(), None) is None:
                raise TimeoutError("too much work")
            return None if instance is None else rule(validator, value, instance, schema)

        return apply

    rules = dict(kind.VALIDATORS) | {"pattern": _pattern}
    return extend(kind, {keyword: guarded(rule) for keyword, rule in rules.items()})  # type: ignore[no-untyped-call]


def _pattern(validator: Any, pattern: str, instance: Any, schema: Any) -> Iterator[ValidationError]:
    import regex  # Unlike `re` it has a time limit. It is large, and few schemas need it.

    if math.prod(int(n) or 1 for n in regex.findall(r"\{([0-9]{1,9})", pattern)) > MAX_REPEATS:
        return  # The library writes repeats out, which could take all memory.
    if isinstance(instance, str) and not regex.search(pattern, instance, timeout=PATTERN_SECONDS):
        yield ValidationError(f"{instance!r} does not match {pattern!r}")


def _brief(message: str) -> str:
    return message if len(message) <= 160 else f"{message[:70]} … {message[-85:]}"
