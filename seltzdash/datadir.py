"""The private folder that holds the secret key and any SQLite databases."""

import contextlib
import os
import secrets
import tempfile
from pathlib import Path

from django.core.exceptions import ImproperlyConfigured


def prepare(path: str) -> Path:
    folder = Path(path).expanduser().resolve()
    try:
        folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        tempfile.TemporaryFile(dir=folder).close()
    except OSError as error:
        raise ImproperlyConfigured(
            f"Cannot write to the data folder {folder} ({error.strerror}). "
            "Set SELTZDASH_DATA_DIR to a folder that you own."
        ) from None
    return folder


def private_file(path: Path) -> Path:
    """Create the file for its owner alone, even in a folder that others can read."""
    if not path.exists():
        path.touch(mode=0o600)
    return path


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    if not path.exists():
        # Linking a finished file lets processes that start together agree on one key.
        with tempfile.NamedTemporaryFile("w", dir=folder) as draft:
            draft.write(secrets.token_urlsafe(50))
            draft.flush()
            with contextlib.suppress(FileExistsError):
                os.link(draft.name, path)
    return path.read_text().strip()


def local_url(folder: Path) -> str:
    """Where `serve` last listened, so that other processes and commands can make links."""
    path = folder / "address"
    return path.read_text() if path.exists() else "http://127.0.0.1:8000"


def set_local_url(folder: Path, url: str) -> None:
    (folder / "address").write_text(url)
