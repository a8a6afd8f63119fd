import httpx

from tests.support.processes import Serve


def test_hsts_binds_only_our_own_host(tmp_path):
    server = Serve(tmp_path, SELTZDASH_PUBLIC_URL="https://research.example")
    try:
        secure = {"x-forwarded-proto": "https"}
        reply = httpx.get(f"{server.url}/healthz", headers=secure, trust_env=False)
    finally:
        server.stop()
    assert reply.headers["strict-transport-security"] == "max-age=31536000"
