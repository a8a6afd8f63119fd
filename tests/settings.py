"""The real settings, kept away from any real key, database or data folder."""

import atexit
import os
import shutil
import tempfile

folder = tempfile.mkdtemp(prefix="seltzdash-tests-")
atexit.register(shutil.rmtree, folder, ignore_errors=True)
for name in [
    name for name in os.environ if name.startswith(("SELTZ", "DJANGO_SUPERUSER", "EMAIL"))
]:
    del os.environ[name]
os.environ.update(
    SELTZ_API_KEY="test-key-0123456789",
    SELTZ_BASE_URL="http://127.0.0.1:1",
    SELTZDASH_DATA_DIR=folder,
    SELTZDASH_ENV_FILE=os.devnull,
    SELTZDASH_REQUESTS_PER_SECOND="100000",
    DATABASE_URL=os.environ.get("TEST_DATABASE_URL", ""),
    REDIS_URL="",
)

from seltzdash.settings import *  # noqa: E402, F403
from seltzdash.settings import DATABASES  # noqa: E402

if "sqlite" in DATABASES["default"]["ENGINE"]:
    # A file, so that threads lock each other out as they do in production.
    DATABASES["default"]["TEST"] = {"NAME": f"{folder}/test.sqlite3"}
DATABASES["default"]["CONN_MAX_AGE"] = 0
SELTZ_CALLS_AT_ONCE = 1  # So that calls come in a known order. tests/sync/test_load.py has more.
PASSWORD_HASHERS = ["django.contrib.auth.hashers.MD5PasswordHasher"]
SESSION_COOKIE_AGE = 50 * 365 * 86400  # Outlasts any move of the test clock.
WHITENOISE_AUTOREFRESH = True  # Or every test client would index the static files.
