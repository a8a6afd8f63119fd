"""How long things take in slow mode, which is about as long as they take at Seltz."""

from random import Random

RUN_MINUTES = {"low": (1, 3), "medium": (2, 5), "high": (5, 15), "max": (30, 45)}
STRAGGLERS = 0.05


class SlowPace:
    def __init__(self, seed: int) -> None:
        # Dice for each, so that the number of polls does not change how long the runs take.
        self._calls, self._runs = (Random(f"{seed} {kind}") for kind in range(2))
        self._seed = seed

    def call(self) -> float:
        return self._calls.uniform(0.3, 3)

    def run(self, effort: str) -> float:
        seconds = 60 * self._runs.uniform(*RUN_MINUTES[effort])
        return seconds * 4 if self._runs.random() < STRAGGLERS else seconds

    def page(self, url: str) -> float:
        """A slow page is slow again when it is asked for again."""
        dice = Random(f"{self._seed} {url}")
        return dice.uniform(30, 75) if dice.random() < STRAGGLERS else dice.uniform(0.3, 3)
