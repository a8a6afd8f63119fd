"""Celery's two tasks. Neither carries anything that the database does not also hold."""

from runs.background import jobs
from runs.background.watch import Watch
from seltzdash.celery import app

watch = Watch()


@app.task
def tick() -> None:
    for name in watch.due():
        work.apply_async((name,), expires=5)


@app.task
def work(name: str) -> None:
    jobs.run(name)
