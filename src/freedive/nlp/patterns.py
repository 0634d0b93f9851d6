"""Users' regular expressions: Python's syntax, with a time limit so that none can hang a run."""

import re
from typing import Any

from freedive.errors import InputError

SECONDS, SECONDS_PER_CHARACTER = 2.0, 2e-5
PatternLike = str | re.Pattern[str]


class Pattern:
    """A regular expression, as text or compiled."""

    def __init__(self, pattern: PatternLike, *, ignore_case: bool = False) -> None:
        import regex

        self.text = pattern if isinstance(pattern, str) else pattern.pattern
        given = 0 if isinstance(pattern, str) else pattern.flags
        flags = regex.IGNORECASE | regex.FULLCASE if ignore_case else 0
        for name in "AIMSX":  # the two modules number their flags differently
            flags |= getattr(regex, name) if given & getattr(re, name) else 0
        try:
            self._compiled = regex.compile(self.text, flags)
        except (regex.error, RecursionError, OverflowError) as error:
            raise InputError(f"{self.text!r} is not a regular expression: {error}.") from error

    def matches(self, text: str) -> list[Any]:
        """Return the matches in a text that do not overlap and are not empty."""
        limit = SECONDS + SECONDS_PER_CHARACTER * len(text)
        try:
            return [match for match in self._compiled.finditer(text, timeout=limit) if match[0]]
        except TimeoutError as error:
            raise InputError(
                f"The regular expression {self.text!r} took over {limit:.0f} seconds on one "
                "document. Look for a repeat inside a repeat."
            ) from error
