"""All settings, from the environment or a `.env` file. docs/admin.md lists them."""

import hashlib
import logging
import os
import re
from datetime import timedelta
from decimal import Decimal
from importlib.metadata import version
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from zoneinfo import ZoneInfo

import django_stubs_ext
import environ
from django.core.exceptions import ImproperlyConfigured

from seltzdash import datadir
from seltzdash.environment import address, amount, flag, is_positive, load_file, parsed, text

django_stubs_ext.monkeypatch()
load_file(Path(os.environ.get("SELTZDASH_ENV_FILE", ".env")))

# Seltz

SELTZ_API_KEY = text("SELTZ_API_KEY")
SELTZ_BASE_URL = address("SELTZ_BASE_URL", "https://api.seltz.ai").removesuffix("/v1")
SANDBOX = not SELTZ_API_KEY
if SANDBOX:
    if text("DATABASE_URL"):
        raise ImproperlyConfigured(
            "DATABASE_URL is set but SELTZ_API_KEY is not. Set the key, or unset DATABASE_URL "
            "to try the sandbox, whose runs never go into a real database."
        )
    # `serve` passes the address of the sandbox that it starts.
    SELTZ_API_KEY, SELTZ_BASE_URL = "sandbox-key", text("SELTZDASH_SANDBOX_URL")
if not (SELTZ_API_KEY.isascii() and SELTZ_API_KEY.isprintable()):
    raise ImproperlyConfigured("SELTZ_API_KEY holds a character that no key has. Copy it again.")

SELTZ_PRICES: dict[str, Decimal] = parsed(
    "SELTZDASH_PRICES",
    "low=0.25,medium=0.50,high=1,max=2",
    lambda given: {
        effort.strip(): Decimal(price)
        for effort, price in environ.Env.parse_value(given, dict).items()
    },
    "list each effort with its price, such as low=0.25,high=1",
    lambda prices: prices and all(map(is_positive, prices.values())),
)
SELTZ_DEFAULT_PRICE = SELTZ_PRICES.get("medium", max(SELTZ_PRICES.values()))
SELTZ_PAGE_PRICE = amount("SELTZDASH_PAGE_PRICE", "0.01")
SELTZ_REQUESTS_PER_SECOND = float(amount("SELTZDASH_REQUESTS_PER_SECOND", "9"))
SELTZ_CALLS_AT_ONCE = 16  # For each job. A call takes a thread, but no database connection.
SELTZ_TIMEOUT = timedelta(seconds=float(amount("SELTZDASH_TIMEOUT_SECONDS", "30")))
SELTZ_SETTLE = timedelta(seconds=float(amount("SELTZDASH_SETTLE_SECONDS", "60")))

# Storage

DATA_DIR = datadir.prepare(text("SELTZDASH_DATA_DIR", "seltzdash-data"))
SECRET_KEY = text("SELTZDASH_SECRET_KEY") or datadir.secret_key(DATA_DIR)

database: dict[str, Any]
if text("DATABASE_URL"):
    database = environ.Env.db_url_config(text("DATABASE_URL"))
else:
    database = {
        "ENGINE": "django.db.backends.sqlite3",
        "NAME": datadir.private_file(DATA_DIR / f"{'sandbox' if SANDBOX else 'seltzdash'}.sqlite3"),
    }
if database["ENGINE"].endswith("sqlite3"):
    database["OPTIONS"] = {
        "transaction_mode": "IMMEDIATE",
        "timeout": 30,
        # Each thread has a cache of its own, and the system's already holds the same pages.
        "init_command": "PRAGMA journal_mode=WAL; PRAGMA cache_size=-500",
    }
else:  # Only what goes through runs/models/prepared.py is prepared.
    database.setdefault("OPTIONS", {}).setdefault("prepare_threshold", 1)
DATABASES = {"default": database | {"CONN_MAX_AGE": None, "CONN_HEALTH_CHECKS": True}}
DEFAULT_AUTO_FIELD = "django.db.models.BigAutoField"

# Celery. The database is the truth, so the broker carries nothing that cannot be lost.

REDIS_URL = text("REDIS_URL")
CELERY_BROKER_URL = REDIS_URL or "memory://localhost"
CELERY_BROKER_TRANSPORT_OPTIONS = {} if REDIS_URL else {"polling_interval": 0.1}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_DB_REUSE_MAX = 10**9  # Or every tick reconnects. seltzdash/celery.py drops broken ones.
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_DEFAULT_QUEUE = "seltzdash-sandbox" if SANDBOX else "seltzdash"
CELERY_WORKER_PREFETCH_MULTIPLIER = 0  # The thread pool stalls at any other limit.
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
CELERY_WORKER_REDIRECT_STDOUTS = False
CELERY_BEAT_SCHEDULER = "celery.beat:Scheduler"
CELERY_BEAT_SCHEDULE = {
    "tick": {"task": "runs.worker.tasks.tick", "schedule": 1.0, "options": {"expires": 5}}
}

# Web

DEBUG = flag("SELTZDASH_DEBUG")
PUBLIC_URL = address("SELTZDASH_PUBLIC_URL")
if urlsplit(PUBLIC_URL).path:
    raise ImproperlyConfigured("SELTZDASH_PUBLIC_URL must have no path: use a host of its own.")
# Where links made outside a request point.
SITE_URL = PUBLIC_URL or datadir.local_url(DATA_DIR)
ALLOWED_HOSTS = ["localhost", "127.0.0.1", "[::1]", str(urlsplit(SITE_URL).hostname)]
CSRF_TRUSTED_ORIGINS = [PUBLIC_URL] if PUBLIC_URL else []
CSRF_FAILURE_VIEW = "runs.core.errors.csrf_failure"
PROXY_COUNT = 0
if PUBLIC_URL.startswith("https://"):
    PROXY_COUNT = 1
    SECURE_PROXY_SSL_HEADER = ("HTTP_X_FORWARDED_PROTO", "https")
    SECURE_SSL_REDIRECT = SESSION_COOKIE_SECURE = CSRF_COOKIE_SECURE = True
    SECURE_REDIRECT_EXEMPT = ["^healthz$"]
    SECURE_SSL_HOST = urlsplit(PUBLIC_URL).netloc
    SECURE_HSTS_SECONDS = 365 * 24 * 3600
    # Django would have HSTS claim subdomains and preload. Those bind hosts that are not ours.
    SILENCED_SYSTEM_CHECKS = ["security.W005", "security.W021"]
PROXY_COUNT = parsed(
    "SELTZDASH_PROXY_COUNT", str(PROXY_COUNT), int, "be 0, 1 or more", lambda count: count >= 0
)

CONTENT_SECURITY_POLICY = {
    "DIRECTIVES": {
        "default-src": ["'none'"],
        "base-uri": ["'none'"],
        "frame-ancestors": ["'none'"],
        **{
            directive: ["'self'"]
            for directive in ("script-src", "style-src", "img-src", "connect-src", "form-action")
        },
    }
}

DATA_UPLOAD_MAX_MEMORY_SIZE = 15_000_000  # A batch form carries its file along, in base64.
DATA_UPLOAD_MAX_NUMBER_FIELDS = 2000

ROOT_URLCONF = "seltzdash.urls"
INSTALLED_APPS = [
    "runs",
    "django.contrib.admin",
    "django.contrib.auth",
    "django.contrib.contenttypes",
    "django.contrib.sessions",
    "django.contrib.messages",
    "django.contrib.staticfiles",
    "django_htmx",
    "axes",
]
MIDDLEWARE = [
    "django.middleware.security.SecurityMiddleware",
    "whitenoise.middleware.WhiteNoiseMiddleware",
    "csp.middleware.CSPMiddleware",
    "django.contrib.sessions.middleware.SessionMiddleware",
    "django.middleware.common.CommonMiddleware",
    "django.middleware.csrf.CsrfViewMiddleware",
    "django.contrib.auth.middleware.AuthenticationMiddleware",
    "django_htmx.middleware.HtmxMiddleware",
    "runs.core.middleware.SignInRequired",
    "runs.core.middleware.Forms",
    "django.contrib.messages.middleware.MessageMiddleware",
    "django.middleware.clickjacking.XFrameOptionsMiddleware",
    "axes.middleware.AxesMiddleware",
]

# A wheel carries templates/, static/ and docs/ inside the package; a checkout has them beside it.
package = Path(__file__).parent
assets = package if (package / "templates").is_dir() else package.parent
DOCS_DIR, TEMPLATES_DIR = assets / "docs", assets / "templates"
TEMPLATES = [
    {
        "BACKEND": "django.template.backends.jinja2.Jinja2",
        "DIRS": [TEMPLATES_DIR],
        "OPTIONS": {
            "environment": "runs.jinja.environment",
            "context_processors": ["runs.jinja.page_context"],
        },
    },
    {
        "BACKEND": "django.template.backends.django.DjangoTemplates",
        "DIRS": [TEMPLATES_DIR / "django"],
        "APP_DIRS": True,
        "OPTIONS": {
            "context_processors": [
                "django.template.context_processors.request",
                "django.contrib.auth.context_processors.auth",
                "django.contrib.messages.context_processors.messages",
                "runs.jinja.page_context",
                "runs.jinja.admin_context",
            ]
        },
    },
]

# One hash of all static files is part of their address, so that browsers can keep them for good.
# Unlike a hash in each name, it needs no build step, and modules can import each other as they are.
static_hash = hashlib.sha256(f"{version('django')} {version('django-htmx')}".encode())
for file in sorted((assets / "static").iterdir()):
    static_hash.update(file.name.encode() + file.read_bytes())
STATIC_URL = f"/static/{static_hash.hexdigest()[:12]}/"
STATICFILES_DIRS = [assets / "static"]
WHITENOISE_USE_FINDERS = True
WHITENOISE_IMMUTABLE_FILE_TEST = None if DEBUG else ""  # A pattern, which every address matches.

USE_I18N = False
FORMAT_MODULE_PATH = "seltzdash.formats"
TIME_ZONE = parsed("SELTZDASH_TIME_ZONE", "UTC", str, "be a name such as Europe/Berlin", ZoneInfo)

# Mail. With no host, the account page does not offer it.

EMAIL_HOST = text("EMAIL_HOST")
EMAIL_USE_TLS, EMAIL_USE_SSL = flag("EMAIL_USE_TLS"), flag("EMAIL_USE_SSL")
EMAIL_PORT = parsed(
    "EMAIL_PORT",
    "465" if EMAIL_USE_SSL else "587" if EMAIL_USE_TLS else "25",
    int,
    "be a port number",
    lambda port: 0 < port < 2**16,
)
EMAIL_HOST_USER = text("EMAIL_HOST_USER")
EMAIL_HOST_PASSWORD = text("EMAIL_HOST_PASSWORD")
EMAIL_TIMEOUT = 20
DEFAULT_FROM_EMAIL = text("DEFAULT_FROM_EMAIL", "seltzdash@localhost")

# How long a destination may take to answer. Teams and cold serverless functions take seconds.
DELIVERY_TIMEOUT_SECONDS = 30.0

# People

AUTH_USER_MODEL = "runs.User"
LOGIN_URL = LOGOUT_REDIRECT_URL = "login"
LOGIN_REDIRECT_URL = "run_list"
AUTHENTICATION_BACKENDS = [
    "axes.backends.AxesStandaloneBackend",
    "runs.accounts.sessions.Backend",
]
SESSION_ENGINE = "runs.accounts.sessions"
AUTH_PASSWORD_VALIDATORS = [
    {"NAME": f"django.contrib.auth.password_validation.{name}Validator"}
    for name in ("UserAttributeSimilarity", "MinimumLength", "CommonPassword", "NumericPassword")
]
AXES_FAILURE_LIMIT = 5
AXES_COOLOFF_TIME = timedelta(minutes=15)
# Name and address together, so that one colleague's typos do not lock out the whole office.
AXES_LOCKOUT_PARAMETERS = [["username", "ip_address"]]
AXES_RESET_ON_SUCCESS = True
AXES_RESET_COOL_OFF_ON_FAILURE_DURING_LOCKOUT = False
AXES_DISABLE_ACCESS_LOG = True
AXES_CLIENT_IP_CALLABLE = "runs.core.http.client_address"
AXES_LOCKOUT_CALLABLE = "runs.accounts.views.sign_in.locked_out"

OIDC_ISSUER = address("SELTZDASH_OIDC_ISSUER")
OIDC_CLIENT_ID = text("SELTZDASH_OIDC_CLIENT_ID")
OIDC_CLIENT_SECRET = text("SELTZDASH_OIDC_CLIENT_SECRET")
OIDC_DOMAINS: list[str] = parsed(
    "SELTZDASH_OIDC_DOMAINS",
    "",
    lambda given: [name.removeprefix("@") for name in given.lower().replace(",", " ").split()],
    "list whole domains, such as example.com,example.org",
    lambda names: all(re.fullmatch(r"[a-z0-9-]+(\.[a-z0-9-]+)+", name) for name in names),
)
oidc_needs = (OIDC_ISSUER, OIDC_CLIENT_ID, OIDC_CLIENT_SECRET)
if (any(oidc_needs) or OIDC_DOMAINS) and not all(oidc_needs):
    raise ImproperlyConfigured(
        "Single sign-on needs all of SELTZDASH_OIDC_ISSUER, SELTZDASH_OIDC_CLIENT_ID and "
        "SELTZDASH_OIDC_CLIENT_SECRET."
    )
issuer = urlsplit(OIDC_ISSUER)
if issuer.scheme == "http" and issuer.hostname not in ("localhost", "127.0.0.1", "::1"):
    raise ImproperlyConfigured(
        "SELTZDASH_OIDC_ISSUER must use https://, unless it is this machine."
    )

log_level = parsed(
    "SELTZDASH_LOG_LEVEL",
    "INFO",
    str.upper,
    "be DEBUG, INFO, WARNING or ERROR",
    lambda name: name in logging.getLevelNamesMapping(),
)
LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {
        "plain": {
            "class": "runs.accounts.logs.Formatter",
            "format": "%(asctime)s %(levelname)s %(name)s: %(message)s",
        }
    },
    "filters": {
        # A failing health check is its caller's to report, and it is asked again and again.
        "not_healthz": {
            "()": "django.utils.log.CallbackFilter",
            "callback": lambda record: getattr(record, "status_code", 0) != 503,
        }
    },
    "handlers": {
        "console": {
            "class": "logging.StreamHandler",
            "formatter": "plain",
            "filters": ["not_healthz"],
        }
    },
    "root": {"handlers": ["console"], "level": "WARNING"},
    "loggers": {
        "runs": {"level": log_level},
        # These quote addresses, and a destination's is a secret.
        "httpx": {"level": "WARNING"},
        "urllib3": {"level": "ERROR"},
        "django": {"handlers": [], "level": "ERROR"},
        # Ticks that expired while no worker was up are expected, and Celery warns of each.
        "celery.worker.strategy": {"level": "ERROR"},
    },
}
