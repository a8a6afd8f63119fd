import random
from datetime import timedelta


def backoff(failures: int, max_seconds: float) -> timedelta:
    """How long to wait before the next try: doubling, with jitter."""
    return timedelta(seconds=min(2 ** min(failures - 1, 20), max_seconds) * random.uniform(0.5, 1))
