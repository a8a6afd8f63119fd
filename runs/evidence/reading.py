"""A completed run's result, parsed for showing."""

import functools

from runs.models import Run
from runs.results import result


def result_of(run: Run) -> result.Result:
    return _cached(run, run.seltz_id)


# A completed run never changes, and the one being read is asked for again at each review.
@functools.lru_cache(8)
def _cached(run: Run, seltz_id: str) -> result.Result:
    return result.read(run.body.output, run.body.output_schema)
