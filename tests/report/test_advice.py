"""Every piece of advice, for any number of rules that earn it."""

import copy

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import freedive
from freedive import KeywordRule
from freedive.report.advice import MAX_STEPS, next_steps

MARKS = {
    "wrong": {"precision": 0.1, "precision_interval": [0.05, 0.2], "precision_documents": 40},
    "contradicted": {"contradicted": True},
    "dead": {"dead": True, "documents": 0},
    "copy": {"copy_of": "orchard"},
}


def with_rules(report, marks):
    """Add a rule for each set of marks."""
    report = copy.deepcopy(report)
    report["rules"] = [rule for rule in report["rules"] if not rule["dead"]]
    for number, kinds in enumerate(marks):
        rule = report["rules"][0] | {"name": f"rule{number}"}
        report["rules"].append(rule | {k: v for kind in kinds for k, v in MARKS[kind].items()})
    return report


@pytest.mark.parametrize("known", ["truth", "gold"])
def test_exactly_one_mostly_wrong_rule_is_named(corpus, rules, known):
    wrong = KeywordRule("backward", "tools", ["mango"])
    step = freedive.fit(corpus, [*rules, wrong], **{known: "topic"}).report["next_steps"][0]
    assert step["title"] == "Fix or drop the rule “backward”."
    assert step["text"].endswith("so it is mostly wrong.")


@pytest.mark.parametrize("kind", MARKS)
@pytest.mark.parametrize("count", range(1, 7))
def test_each_mark_gets_its_step_for_any_number_of_rules(run, kind, count):
    steps = next_steps(with_rules(run.report, [{kind}] * count))
    assert sum("“rule0”" in step["title"] for step in steps) == 1


@settings(derandomize=True)
@given(
    marks=st.lists(st.sets(st.sampled_from(list(MARKS))), max_size=6),
    kept=st.integers(0, 3),
    covered=st.integers(0, 300),
    gold=st.sampled_from([0, 1, 300]),
    majority=st.sampled_from([None, 0.0, 1.0]),
    conflicts=st.integers(0, 2),
)
def test_any_report_gets_whole_sentences(run, marks, kept, covered, gold, majority, conflicts):
    report = with_rules(run.report, marks)
    del report["rules"][kept:3], report["conflicts"][conflicts:]
    scores = None if majority is None else report["scores"] | {"majority_accuracy": majority}
    report |= {"covered": covered, "coverage": covered / 300, "gold": gold, "scores": scores}
    steps = next_steps(report)
    assert 1 <= len(steps) <= MAX_STEPS
    for text in (step[part] for step in steps for part in ("title", "text")):
        assert text.endswith(".")
        assert not any(gap in text for gap in ("  ", " .", "None"))
