import json

import polars as pl
import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from freedive import InputError
from freedive.rules import Documents, RuleSet, load_rules

RULE = '[[rule]]\nname = "promo"\nlabel = "spam"\nkeywords = ["free"]\n'
FUNCTIONS = """
from freedive import KeywordRule, labeling_function

@labeling_function()
def shouts(x):
    return {answer} if x.text.isupper() else None

more = [KeywordRule("kin", "ham", ["mum"]), shouts]
"""


def said(rules, texts):
    ballots = rules.cast(Documents(pl.DataFrame({"text": texts})))
    rules = rules.with_classes(ballots.counts())
    return list(rules.classes), rules.votes(ballots).counts().tolist()


def test_toml_and_python_mix(write):
    files = [write("a.toml", RULE), write("b.py", FUNCTIONS.format(answer='"Spam"'))]
    rules = load_rules(files)
    assert rules.names == ("promo", "shouts", "kin")
    assert said(rules, ["FREE", "hi mum", ""]) == (["ham", "spam"], [[0, 2], [1, 0], [0, 0]])


def test_numbers_beside_names_need_the_classes(write):
    source = FUNCTIONS.format(answer=0)
    with pytest.raises(InputError, match=r"'shouts' says 0.*classes"):
        said(load_rules(write("a.py", source)), ["FREE"])
    rules = load_rules(write("b.py", source + 'classes = ["spam", "ham"]'))
    assert said(rules, ["FREE"]) == (["spam", "ham"], [[1, 0]])


@pytest.mark.parametrize(
    ("classes", "expected"), [("classes = [1, 2, 3]", [1, 0, 0]), ('classes = ["a", "b"]', [0, 1])]
)
def test_a_bare_number_is_a_name_among_numbers(write, classes, expected):
    rules = load_rules(write("r.toml", classes + "\n" + RULE.replace('"spam"', "1")))
    assert said(rules, ["free"])[1] == [expected]


def test_not_label_allows_the_other_classes(write):
    content = 'classes = ["a", "b", "spam"]\n' + RULE.replace("label", "not_label")
    assert said(load_rules(write("r.toml", content)), ["free"])[1] == [[0.5, 0.5, 0]]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_files_as_windows_saves_them(write, encoding):
    write("rules/words.txt", "café crème\r\n\r\n  don’t  \r\n", encoding)
    content = RULE.replace('keywords = ["free"]', 'keywords_file = "words.txt"')
    path = write("rules/r.toml", 'default = "ham"\r\n' + content.replace("\n", "\r\n"), encoding)
    assert said(load_rules(path), ["Café crème", "don't", "tea"])[1] == [[0, 1], [0, 1], [0, 0]]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (RULE.replace("keywords", "keyword"), "'promo'.*'keyword'.*mean 'keywords'"),
        (RULE.replace("[[rule]]", "[[rules]]"), "'rules'.*mean 'rule'"),
        (RULE.replace("[[rule]]", "[rule]"), "double brackets"),
        (RULE + 'default = "ham"', "above the first"),
        (RULE + 'regex = "a"', "'promo'.*exactly one"),
        (RULE + 'not_label = "a"', "'promo'.*exactly one"),
        (RULE + RULE, "repeat: 'promo'"),
        (RULE.replace('name = "promo"\n', ""), "Rule 1.*no name"),
        (RULE.replace('["free"]', "[]"), "'promo'.*no keywords"),
        (RULE.replace('"free"', '" "'), "'promo'.*keyword"),
        (RULE.replace('keywords = ["free"]', 'regex = "\\d"'), "line 4.*single quotes"),
        ('classes = ["ham", "spa"]\n' + RULE, "'promo'.*'spam' is not a class"),
        ('classes = ["spam", "Spam"]\n' + RULE, "twice"),
        ('classes = ["ham", "spam"]\ndefault = "other"\n' + RULE, "default: 'other'"),
        ('classes = ["ham", "spam"]\nbalance = { ham = 1 }\n' + RULE, "lacks 'spam'"),
        ("balance = { spam = -1 }\n" + RULE, "above zero"),
        (f"classes = {list(range(3000))}", "limit"),
        ("a = " + "[" * 5000, "recursion"),
    ],
)
def test_mistakes_name_the_file_and_the_rule(write, content, message):
    with pytest.raises(InputError, match=rf"rules\.toml.*{message}"):
        load_rules(write("rules.toml", content))


WORDS = st.sampled_from(["a", "b", "", " ", "(", "text > 1", "1", "²", "a\0", "9" * 5000])
VALUES = st.recursive(
    WORDS | st.integers(-2, 3) | st.booleans() | st.floats(0, 2),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(WORDS, inner, max_size=2),
    max_leaves=4,
)
KEYS = ["not_label", "regex", "where", "column", "keywords_file", "name", "label", "keywords"]


def toml(value):
    if isinstance(value, dict):
        return "{" + ", ".join(f"{toml(k)} = {toml(v)}" for k, v in value.items()) + "}"
    return "[" + ", ".join(map(toml, value)) + "]" if isinstance(value, list) else json.dumps(value)


@settings(max_examples=400, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(
    st.dictionaries(st.sampled_from(["classes", "default", "balance"]), VALUES, max_size=1),
    st.dictionaries(st.sampled_from(KEYS), VALUES, max_size=2),
)
def test_any_file_works_or_is_refused(write, top, changes):
    rule = {"name": "r", "label": "a"} | changes
    rule = rule if {"regex", "where"} & set(rule) else {"keywords": ["a"]} | rule
    content = "\n".join(f"{key} = {toml(value)}" for key, value in (top | {"rule": [rule]}).items())
    try:
        rules = load_rules(write("rules.toml", content))
        ballots = rules.cast(Documents(pl.DataFrame({"text": ["a b"]})))
    except (InputError, OSError):
        return
    try:
        rules = rules.with_classes(ballots.counts())
    except InputError:
        return
    assert RuleSet.from_state(rules.to_state()).rules == rules.rules
