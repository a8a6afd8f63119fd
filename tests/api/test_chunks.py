"""A body without a length, which only a real server can be sent."""

import httpx


def post(dashboard, *chunks):
    reply = httpx.post(
        f"{dashboard.url}/v1/agent/runs",
        content=iter(chunks),
        headers={"x-api-key": dashboard.token},
        trust_env=False,
    )
    assert reply.request.headers["transfer-encoding"] == "chunked"
    return reply


def test_a_chunked_body_is_read_whole(dashboard):
    reply = post(dashboard, b'{"query": "Z\xc3', b'\xbcrich"', *[b" " * 50_000] * 4, b"}")
    assert (reply.status_code, reply.json()["request"]["query"]) == (201, "Zürich")


def test_a_chunked_body_is_bounded(dashboard):
    reply = post(dashboard, b'{"query": "q"', *[b" " * 100_000] * 20, b"}")
    assert reply.status_code == 400 and "2,000,000 bytes" in reply.text
