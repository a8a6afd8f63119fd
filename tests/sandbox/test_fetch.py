import pytest

URL = "https://a.example/lumenmoss-biotech-profile"


@pytest.mark.parametrize(
    ("slug", "status", "words"),
    [
        ("lumenmoss-biotech-profile", 200, "Inès Varrowmere"),
        ("barredgate-batteries-funding", 403, "Access denied"),
        ("no-such-thing", 404, "not found"),
        ("dozewell-grid-outlook", 503, "maintenance"),
    ],
)
def test_even_an_error_page_is_ok_and_carries_its_status(fetch, seltz, slug, status, words):
    (result,) = fetch(url := f"{seltz.url}/pages/{slug}")
    assert (result["status"], result["http_status_code"]) == ("ok", status)
    assert result["requested_url"] == result["final_url"] == url and result["fetched_at"]
    assert words in result["markdown"] and "is invented" in result["markdown"]


def test_a_cited_address_may_redirect(answer, fetch, seltz):
    (result,) = fetch(answer("Flitaway").output.sources[0].url)
    assert result["requested_url"] != result["final_url"]
    assert result["final_url"] == f"{seltz.url}/pages/flitaway-reserve-profile"
    assert result["markdown"] == fetch(result["final_url"])[0]["markdown"]


def test_a_bad_address_spoils_only_itself(fetch, seltz):
    codes = {
        "nonsense": "invalid_url",
        "https://[": "invalid_url",
        "ftp://a.example/x": "unsupported_scheme",
        "https://a.example/elsewhere": "url_not_accessible",
        f"{seltz.url}/pages/paperfold-cells-annual-results.pdf": "unsupported_content_type",
    }
    good, *bad = fetch(URL, *codes)
    assert good["status"] == "ok"
    assert {result["requested_url"]: result["error"]["code"] for result in bad} == codes


@pytest.mark.parametrize(
    "body",
    [
        *({"urls": [URL, bad]} for bad in (URL, "", " ", f"{URL} ", URL + "é" * 1024, 7)),
        *({"urls": urls} for urls in ([], [f"{URL}?{n}" for n in range(21)])),
        *({"urls": [URL], "timeout_ms": bad} for bad in (999, 75_001, 1500.5, "2000", True)),
    ],
)
def test_a_bad_call_is_rejected_whole(http, body):
    reply = http.post("/v1/fetch", json=body)
    assert (reply.status_code, reply.json()["error"]["code"]) == (400, "INVALID_REQUEST")


@pytest.mark.parametrize("timeout", [1000, 75_000, None])
def test_the_ends_of_the_timeouts_range(fetch, timeout):
    assert fetch(URL, timeout_ms=timeout)[0]["status"] == "ok"
