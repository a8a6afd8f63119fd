"""Celery's two tasks. Neither carries anything that the database does not also hold."""

from celery.worker import state

from runs.worker import leases, memory
from runs.worker.tick import IdleThrottle
from seltzdash.celery import app

throttle = IdleThrottle()
memory.start_collecting()


@app.task
def tick() -> None:
    for name in throttle.due():
        work.apply_async((name,), expires=5)


@app.task
def work(name: str) -> None:
    leases.run(name, is_stopping=lambda: state.should_stop is not None)
    memory.collect_if_due()
