"""Tell from an SQL condition what it takes each column for: a number, a date, a text or a truth."""

import re
from collections.abc import Collection, Iterator

NUMBER, LONG_NUMBER, DATE, TEXT, TRUTH, UNKNOWN = (
    "number",
    "long",
    "date",
    "text",
    "truth",
    "unknown",
)

_SEPARATORS = {"and", "or", "case", "when", "then", "else", "end"}
# Functions whose arguments are of their result's kind, and those that take numbers.
_SAME_KIND = {"coalesce", "greatest", "ifnull", "least", "nullif"}
_ARITHMETIC = re.compile(
    r"abs|cbrt|ceil(ing)?|div|exp|floor|ln|log\w*|mod|pow(er)?|round|sign|sqrt"
)
_COUNTING = re.compile(r"\w*length|strpos|position|extract|date_part")
_OF_DATES = {"extract", "date_part", "strftime", "date", "timestamp"}
_KEYWORDS = {*_SEPARATORS, "not", "in", "between", "like", "ilike", "is", "any", "all"}


def uses(tokens: list[str], columns: Collection[str]) -> dict[int, str]:
    """Return the kind that each mention of a column is read as, by its position in the tokens.

    That is the kind of what it is compared with, or else of what its function takes.
    """
    found = {}
    for function, places in _comparisons(tokens):
        words = [tokens[at].lower() for at in places]
        for at in places:
            if tokens[at].strip('"') in columns and tokens[at + 1 : at + 2] != ["("]:
                is_cast = tokens[at + 1 : at + 2] == [":"]
                found[at] = UNKNOWN if is_cast else _kind(words, function)
    return found


def _comparisons(tokens: list[str]) -> Iterator[tuple[str, list[int]]]:
    """Yield the positions of each comparison's tokens, and the function that it stands in."""
    open_: list[tuple[str, list[int]]] = [("", [])]
    calls: list[bool] = []  # for each open bracket, whether it holds a function's arguments
    for at, word in enumerate(map(str.lower, tokens)):
        function, places = open_[-1]
        before = tokens[at - 1].lower() if at else ""
        if word == "(":
            calls.append(before.isidentifier() and before not in _KEYWORDS | _SAME_KIND)
            open_ += [(before, [])] * calls[-1]
        elif word == ")":
            if calls.pop():
                yield open_.pop()
        elif (
            word == "and"
            and places
            and "between" in (tokens[p].lower() for p in places)
            and "and" not in (tokens[p].lower() for p in places)
        ):
            places.append(at)
        elif word in _SEPARATORS or (word == "," and calls[-1:] == [True]):
            yield open_.pop()
            open_.append((function, []))
        else:
            places.append(at)
    yield open_.pop()


def _kind(words: list[str], function: str) -> str:
    quoted = [word for word in words if word[0] == "'"]
    if {"like", "ilike", "rlike", "regexp", "~", "|", "^"} & set(words):
        return TEXT
    if any(re.match(r"'\d{4}-\d\d-\d\d", word) for word in quoted):
        return DATE
    if quoted:
        return TEXT
    if any(word.isdecimal() and len(word) > 15 for word in words):
        return LONG_NUMBER  # a float would round it
    if _ARITHMETIC.fullmatch(function) or any(
        word[0].isdigit()
        or word in "+-*/%"
        or _ARITHMETIC.fullmatch(word)
        or _COUNTING.fullmatch(word)
        for word in words[: len(words) * (len(words) > 1)]
    ):
        return NUMBER
    if {"true", "false"} & set(words) or (not function and len(set(words) - {"not"}) == 1):
        return TRUTH
    if function in _OF_DATES:
        return DATE
    return TEXT if function and "as" not in words else UNKNOWN
