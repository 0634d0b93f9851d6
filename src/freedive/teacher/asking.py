"""Ask a teacher about texts, and never twice about one."""

import hashlib
import json
import sys
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any, TypeAlias

from freedive.classes import is_missing
from freedive.errors import InputError
from freedive.storage.cache import KeptValues
from freedive.teacher.chat import ChatTeacher
from freedive.teacher.question import UNSURE, Question, Reply

Teaches: TypeAlias = str | ChatTeacher | Callable[[list[str]], Sequence[Any]]


class Teacher:
    """A model's name, a `ChatTeacher` or a function, with the replies that it has given.

    With `stores`, a model's replies are written to the cache as they come. A function's last only
    as long as this object, since nothing shows that it is the same function in another run.

    Attributes
    ----------
    name : str
    calls, tokens : int
        The documents that it has been asked about here, and what those cost.
    """

    def __init__(self, given: Teaches, url: str | None, stores: bool) -> None:
        self._given = ChatTeacher(given, url) if isinstance(given, str) else given
        if isinstance(self._given, ChatTeacher):
            self.name = f"{self._given.model} at {self._given.address}"
        elif callable(given):
            self.name, stores = (
                f"the function {getattr(given, '__name__', type(given).__name__)}",
                False,
            )
        else:
            raise InputError("teacher must be a model's name, or a function of a list of texts.")
        self.calls = self.tokens = 0
        self._stores, self._replies = stores, dict[str, dict[str, Reply]]()

    def recall(self, question: Question, texts: Iterable[str]) -> dict[str, Reply]:
        """Return the replies that are known for some texts."""
        known, texts = self._known(question), list(texts)
        if self._stores:
            stored = self._store(question).all()
            for text in texts if stored else ():
                with suppress(KeyError, ValueError, TypeError):
                    known[text] = Reply(*json.loads(stored[_key(text)]))
        return {text: known[text] for text in texts if text in known}

    def announce(self, documents: int) -> None:
        """Say where the texts will go, before any does."""
        if isinstance(self._given, ChatTeacher):
            self._given.connect()
            print(f"Sending {documents:,} documents to {self.name}.", file=sys.stderr, flush=True)

    def ask(
        self,
        question: Question,
        texts: list[str],
        written: Callable[[], list[str]],
        advance: Callable[[int], None],
    ) -> dict[str, Reply]:
        """Return the replies to new texts. One that the server refuses gets an empty reply.

        `texts` are tidied and cut. A function may look its answers up by the text, so it gets
        them as they are `written` in the corpus.
        """
        known, store, given = self._known(question), self._store(question), self._given

        def keep(text: str, reply: Reply) -> None:
            known[text] = reply
            advance(1)
            if self._stores and not store.put({_key(text): json.dumps(reply).encode()}):
                raise InputError(
                    "The teacher's answers cannot be stored in the cache. Make room there, set "
                    "FREEDIVE_CACHE to another folder, or give --no-cache."
                )

        if isinstance(given, ChatTeacher):
            try:
                given.ask(question, texts, keep)
            except InputError as error:
                kept = f" Its {len(known):,} answers so far are kept: run again to go on."
                raise InputError(f"{error}{kept * bool(known and self._stores)}") from None
        else:
            for text, answer in zip(texts, _answers(given, written()), strict=True):
                keep(text, Reply(answer))
        replies = {text: known.setdefault(text, Reply("")) for text in texts}
        self.calls += len(texts)
        self.tokens += sum(reply.tokens for reply in replies.values())
        return replies

    def _known(self, question: Question) -> dict[str, Reply]:
        return self._replies.setdefault(question.instructions, {})

    def _store(self, question: Question) -> KeptValues:
        return KeptValues(f"{self.name}\n{question.instructions}", suffix="answers")


def _key(text: str) -> bytes:
    return hashlib.sha256(text.encode()).digest()[:16]


def _answers(function: Callable, texts: list[str]) -> list[str]:
    """Call a function, and write its answers as a model would."""
    found = function(list(texts))
    if (
        isinstance(found, str)
        or not isinstance(found, Iterable)
        or len(found := list(found)) != len(texts)
    ):
        raise InputError(
            f"The teacher must return a list with an answer for each of its {len(texts)} texts."
        )
    return [
        json.dumps(list(map(str, x)))
        if isinstance(x, list | tuple | set)
        else UNSURE
        if is_missing(x)
        else str(x)
        for x in found
    ]
