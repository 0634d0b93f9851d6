"""A language model behind an OpenAI-compatible chat endpoint, through the official client."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor, as_completed
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

from freedive.errors import InputError, require
from freedive.teacher.question import Question, Reply

OPENAI = "https://api.openai.com/v1"
MAX_CHARACTERS = 6_000  # of a document that are sent
MAX_TOKENS = 1024  # of a reply, which leaves a model room to think
REFUSED = 400, 413, 422  # the server will not take this request, though it may take others
# Servers differ in what they accept, so a refused request is tried with fewer options.
FORMS = ("schema", "sampling"), ("schema",), ("sampling",), ()


class ChatTeacher:
    """A model at OpenAI, or on Ollama, vLLM, llama.cpp or the like. Give it as `teacher=`.

    A name alone does as well, unless the limits below need changing. The key is `OPENAI_API_KEY`.

    Parameters
    ----------
    model : str
    url : str, optional
        By default `OPENAI_BASE_URL`, or else OpenAI's.
    calls : int
        How many run side by side.
    timeout : float
        Seconds for each try.
    retries : int
        After a time-out, a server's error or a rate limit. They wait as long as the server asks.

    Examples
    --------
    >>> ChatTeacher("qwen3", "http://localhost:11434/v1", calls=2).address
    'http://localhost:11434/v1'
    """

    def __init__(
        self,
        model: str,
        url: str | None = None,
        *,
        calls: int = 8,
        timeout: float = 120,
        retries: int = 5,
    ) -> None:
        self.model, self.calls, self.timeout, self.retries = model, calls, timeout, retries
        self._url = (url or os.environ.get("OPENAI_BASE_URL") or OPENAI).rstrip("/")
        self._form: int | None = None  # the one of `FORMS` that the server took first
        parts = urlsplit(self._url)
        if parts.scheme not in ("http", "https") or not parts.hostname:
            raise InputError("The teacher's URL must be like http://localhost:11434/v1.")
        # A password or a query may be a secret.
        self.address = f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    def connect(self) -> Any:
        """Return the client, having sent nothing."""
        if self._url == OPENAI and not os.environ.get("OPENAI_API_KEY"):
            raise InputError(
                f"The teacher {self.model!r} needs OPENAI_API_KEY, or the address of your own "
                "server in --teacher-url."
            )
        return self._client

    def ask(self, question: Question, texts: list[str], keep: Callable[[str, Reply], None]) -> None:
        """Give each reply to `keep` as it comes. A text that the server refuses gets none."""
        errors, waiting = require("openai", "teacher"), list(texts)

        def one(text: str) -> str | None:
            if isinstance(found := self._call(question, text), str):
                return found
            keep(text, found)
            return None

        threads = ThreadPoolExecutor(self.calls)
        try:
            # One at a time until one works, so that a wrong address or model costs few texts.
            for tried in range(1, len(texts) + 1):
                if self._form is not None:
                    break
                if (problem := one(waiting.pop(0))) and tried == min(3, len(texts)):
                    raise self._error("refuses the requests", problem)
            for done in as_completed([threads.submit(one, text) for text in waiting]):
                done.result()
        except errors.APIConnectionError as error:
            raise self._error("does not answer", error) from None
        except errors.OpenAIError as error:
            raise self._error("gives an error", error) from None
        finally:
            threads.shutdown(cancel_futures=True)

    @cached_property
    def _client(self) -> Any:
        key = os.environ.get("OPENAI_API_KEY") or "none"
        return require("openai", "teacher").OpenAI(
            base_url=self._url, api_key=key, timeout=self.timeout, max_retries=self.retries
        )

    def _call(self, question: Question, text: str) -> Reply | str:
        """Return the reply, or else what was wrong with it or with the request."""
        messages = [
            {"role": "system", "content": question.instructions},
            {"role": "user", "content": text[:MAX_CHARACTERS]},
        ]
        schema = {"name": "answer", "strict": True, "schema": question.schema}
        options: dict[str, dict] = {
            "schema": {"response_format": {"type": "json_schema", "json_schema": schema}},
            "sampling": {"temperature": 0, "max_tokens": MAX_TOKENS},
        }
        create, problem = self.connect().chat.completions.create, ""
        for form in range(len(FORMS)) if self._form is None else [self._form]:
            chosen = {key: value for name in FORMS[form] for key, value in options[name].items()}
            try:
                found = create(model=self.model, messages=messages, **chosen)
                said, usage = found.choices[0].message.content, found.usage
            except require("openai", "teacher").APIStatusError as error:
                if error.status_code not in REFUSED:
                    raise
                problem = str(error)
            except (ValueError, AttributeError, LookupError, TypeError):
                return "its reply is no chat completion"
            else:
                self._form, tokens = form, getattr(usage, "total_tokens", 0)
                return Reply(str(said or ""), tokens if isinstance(tokens, int) else 0)
        return problem

    def _error(self, what: str, cause: object) -> InputError:
        said = " ".join(str(cause).split())
        for secret in filter(
            None, [os.environ.get("OPENAI_API_KEY"), urlsplit(self._url).password]
        ):
            said = said.replace(secret, "[key]")
        said = "".join(c for c in said[:300] if c.isprintable()).rstrip(".")
        return InputError(f"The teacher {self.model!r} at {self.address} {what}: {said}.")
