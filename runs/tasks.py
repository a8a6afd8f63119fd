"""Celery's two tasks. Neither carries anything that the database does not also hold."""

from runs.background import jobs
from seltzdash.celery import app


@app.task
def tick() -> None:
    for name in jobs.due():
        work.apply_async((name,), expires=5)


@app.task
def work(name: str) -> None:
    jobs.run(name)
