"""Fetch a model's files from Hugging Face. What was fetched once needs no network."""

import re
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any

from freedive.errors import InputError, require

ATTEMPTS = 3


class NoSuchModel(InputError):
    """The hub answers that it has no such model, or none for this user."""


def is_hub_name(name: str) -> bool:
    """Say whether a text has the form `owner/model` or `owner/model@revision`."""
    return re.fullmatch(r"\w[\w.-]*(/[\w.-]+)?(@[\w./-]+)?", name) is not None


def download(name: str, patterns: list[str], is_whole: Callable[[Path], Any]) -> Path:
    """Return a model's folder in the hub's cache, and fill it first unless it `is_whole`."""
    hub = require("huggingface_hub", "encoder")
    model, _, revision = name.partition("@")
    options = {"revision": revision or None, "allow_patterns": patterns}
    with suppress(OSError, ValueError):
        if is_whole(folder := Path(hub.snapshot_download(model, local_files_only=True, **options))):
            return folder
    for attempt in range(1, ATTEMPTS + 1):
        try:
            # Asked first, since a download that cannot connect returns what is in the cache.
            hub.HfApi().model_info(model, revision=revision or None)
            return Path(hub.snapshot_download(model, **options))
        except Exception as error:  # the HTTP library's errors come through as they are
            status = getattr(getattr(error, "response", None), "status_code", None)
            cause = f"{type(error).__name__}: {' '.join(str(error).split())[:400]}"
            message = (
                f"The encoder {name!r} is not a folder, and Hugging Face did not give it. {cause}"
            )
            if status in (401, 403, 404):
                raise NoSuchModel(message) from error
            if attempt == ATTEMPTS or hub.constants.HF_HUB_OFFLINE:
                raise InputError(message) from error
            time.sleep(attempt)
    raise AssertionError


def absence_note(name: str) -> Path:
    """Return the file that says that a model was looked for and has no settings to give."""
    hub = require("huggingface_hub", "encoder")
    return Path(hub.constants.HF_HUB_CACHE, ".freedive-absent", name.replace("/", "--"))
