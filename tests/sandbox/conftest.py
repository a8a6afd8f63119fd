import json

import httpx
import pytest

from runs.seltz.client import Client

FIND = "Find 20 companies in energy storage"


def record(*names, **fields):
    return {"properties": {name: {} for name in names} | fields}


def table(*names, **fields):
    return record(rows={"items": record(*names, **fields)})


@pytest.fixture
def api(seltz):
    return Client(seltz.url, "key")


@pytest.fixture
def http(seltz):
    with httpx.Client(base_url=seltz.url, headers={"x-api-key": "key"}, trust_env=False) as client:
        yield client


@pytest.fixture
def answer(api, clock):
    def answer(query, schema=None, effort="", **inner):
        wrapper = {"type": "json_schema", "json_schema": {"schema": schema, **inner}}
        run = api.create(query, json.dumps(wrapper) if schema else "", effort)
        clock.shift(11)
        return api.get(run.id)

    return answer


@pytest.fixture
def data(answer):
    return lambda query, schema: json.loads(answer(query, schema).output.structured)


@pytest.fixture
def fetch(http):
    def fetch(*urls, **more):
        return http.post("/v1/fetch", json={"urls": urls, **more}).json()["results"]

    return fetch
