import pytest

from freedive import InputError, RegexRule, WhereRule

RECORD = {"text": "it's cafe\u0301", "Stars": 2, "Word count": 7, "note": None}


@pytest.mark.parametrize(
    ("condition", "fires"),
    [
        ("stars IN (1, 2)", True),
        ('Stars / 4.0 > 0.4 AND "word count" % 2 = 1', True),
        ("LENGTH(text) = 9", True),
        ("text = 'it’s café'", True),
        ("text LIKE '%--%' OR text = 'select (x'", False),
        ("note IS NULL", True),
        ("TRUE", True),
    ],
)
def test_conditions(condition, fires):
    assert WhereRule("rule", 1, condition)(RECORD) == (1 if fires else -1)


@pytest.mark.parametrize(
    "condition",
    [
        "Stars IN (SELECT * FROM read_csv('other.csv'))",
        "Stars IN (FROM read_csv('other.csv'))",
        "TRUE) FROM self WHERE (TRUE",
        "Stars > 1 -- a comment",
        "Stars > 1; TRUE",
        "text = E'\\'' OR TRUE",
        "Stars > AVG(Stars)",
        "ROW_NUMBER() OVER () > 1",
        "Stars >",
        "",
        "(" * 900 + "TRUE" + ")" * 900,
        " OR ".join(["TRUE"] * 5000),
    ],
)
def test_a_condition_sees_one_document_and_no_file(condition):
    with pytest.raises(InputError, match="Rule 'rule'"):
        WhereRule("rule", 1, condition)


@pytest.mark.parametrize(
    ("condition", "message"),
    [
        ("starz > 1", "starz.*'Stars', 'Word count'"),
        ("Stars", "true or false"),
        ("text > 1", "not a plain number"),
    ],
)
def test_a_condition_that_does_not_fit_the_columns(condition, message):
    with pytest.raises(InputError, match=f"Rule 'rule'.*{message}"):
        WhereRule("rule", 1, condition)(RECORD)


def test_a_pattern_that_would_backtrack_for_ever_ends():
    assert RegexRule("rule", 1, "^(a+)+$")("a" * 100_000 + "!") == -1


@pytest.mark.parametrize(
    ("regex", "message"),
    [("(a", "unclosed"), ("(?<=a)b", "look-around"), ("(a{999}){999}", "size")],
)
def test_bad_patterns(regex, message):
    with pytest.raises(InputError, match=f"(?s)Rule 'rule'.*{message}"):
        RegexRule("rule", 1, regex)


def test_patterns_ignore_how_accents_and_apostrophes_are_saved():
    assert RegexRule("rule", 1, "’s café$")(RECORD) == 1


@pytest.mark.parametrize(
    "condition",
    ["day >= '2024-05-20'", "'2024-05-20' <= day", "day BETWEEN '2024-05-20' AND '2030-01-01'"],
)
def test_dates_are_compared_as_dates_or_refused(condition):
    rule = WhereRule("late", "new", f"{condition} AND note <> '7'")
    assert rule({"day": "2024-12-03", "note": "8"}) == "new"
    with pytest.raises(InputError, match=r"'day' holds '03/12/2024'.*STRPTIME"):
        rule({"day": "03/12/2024", "note": "8"})
    told = WhereRule("late", "new", rule.where.replace("day", "STRPTIME(day, '%d/%m/%Y')"))
    assert [told({"day": day, "note": "8"}) for day in ("25/01/2023", "03/12/2024")] == [-1, "new"]
