"""A real OpenID Connect provider, as a process on loopback."""

import httpx

from tests.support.processes import Process, free_port, status_of, wait_until


class Provider(Process):
    def __init__(self, folder):
        port = free_port()
        self.url = f"http://127.0.0.1:{port}"
        strict = ("--require-nonce", "true", "--require-registration", "true")
        super().__init__(folder, "--port", port, *strict, module="oidc_provider_mock")
        wait_until(lambda: status_of(f"{self.url}/jwks") == 200)
        self.http = httpx.Client(base_url=self.url, trust_env=False, verify=False)

    def register(self, site_url):
        """The settings of a new client, less their prefix."""
        callback = f"{site_url}/accounts/sso/callback/"
        client = self.http.post("/oauth2/clients", json={"redirect_uris": [callback]}).json()
        return {
            "OIDC_ISSUER": self.url,
            "OIDC_CLIENT_ID": client["client_id"],
            "OIDC_CLIENT_SECRET": client["client_secret"],
        }

    def add(self, subject, email, **claims):
        claims = {"email": email, "email_verified": True} | claims
        given = {name: value for name, value in claims.items() if value is not None}
        self.http.put(f"/users/{subject}", json=given).raise_for_status()
