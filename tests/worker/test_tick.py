from runs.worker.tick import IdleThrottle


def test_idle_ticks_are_cheap_and_a_submission_is_seen_at_once(
    tick, ask, monkeypatch, django_assert_num_queries
):
    seconds = [100]
    monkeypatch.setattr(
        "runs.worker.tick.time", type("Clock", (), {"monotonic": lambda: seconds[0]})
    )
    watch = IdleThrottle()
    tick()
    for now in (100, 110):
        seconds[0] = now
        assert watch.due() == []
    seconds[0] = 111
    with django_assert_num_queries(1):
        assert watch.due() == []
    ask()
    assert "send" in watch.due()
