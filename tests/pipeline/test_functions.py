"""What Python functions and subclasses of `Rule` may answer in the main job."""

from dataclasses import dataclass

import numpy as np
import polars as pl
import pytest

import freedive
from freedive import InputError, KeywordRule, RuleSet
from freedive.labeling import LabelingFunction, PandasLFApplier
from freedive.rules import Rule

CORPUS = pl.DataFrame({"text": [f"{w} {n}" for n in range(40) for w in ("refund", "pin", "hello")]})
PIN = KeywordRule("pin", "pin", ["pin"])


def fired(rules):
    return {rule["name"]: rule["documents"] for rule in freedive.fit(CORPUS, rules).report["rules"]}


@pytest.mark.parametrize("no", [False, np.False_])
@pytest.mark.parametrize("classes", [None, ["pin", "billing"]])
def test_false_abstains_beside_class_names(classes, no):
    money = LabelingFunction("money", lambda x: "billing" if "refund" in x.text else no)
    assert fired(RuleSet([PIN, money], classes)) == {"pin": 40, "money": 40}


def test_true_is_refused_beside_class_names():
    with pytest.raises(InputError, match="'greets', on row 2, returned True"):
        fired([PIN, LabelingFunction("greets", lambda x: "hello" in x.text)])


def test_booleans_are_the_classes_0_and_1_among_numbers():
    answers = {"refund": True, "pin": False, "hello": 1}
    odd = LabelingFunction("odd", lambda x: answers[x.text.split()[0]])
    assert freedive.label(CORPUS, [odd])["label"][:3].to_list() == ["1", "0", "1"]


@pytest.mark.parametrize(("stray", "rows"), [("I am not sure", 3), ("PIN.", 30)])
def test_stray_answers_are_refused_with_their_counts_until_they_are_listed(stray, rows):
    odd = {f"hello {n}" for n in range(rows)}
    asked = LabelingFunction("asked", lambda x: stray if x.text in odd else "Pin")
    rules = [PIN, KeywordRule("money", "billing", ["refund"]), asked]
    with pytest.raises(InputError, match=rf"'asked' now and then answers '{stray}' \({rows}\)"):
        fired(rules)
    assert fired(RuleSet(rules, ["pin", "billing", stray]))["asked"] == 120


def test_a_function_may_bring_a_class_of_its_own():
    both = LabelingFunction("both", lambda x: "billing" if "refund" in x.text else "pin")
    assert fired([PIN, both])["both"] == 120


@dataclass(frozen=True)
class Starts(Rule):
    prefix: str = "hello 1"

    def __call__(self, record):
        return self.label if record.text.startswith(self.prefix) else -1


def test_a_subclass_of_rule_casts_its_own_votes(tmp_path):
    rules = [PIN, Starts("greets", "chat")]
    assert fired(rules) == {"pin": 40, "greets": 11}
    assert (PandasLFApplier(rules).apply(CORPUS.to_pandas())[:, 1] >= 0).sum() == 11
    labels = freedive.label(CORPUS, rules, tmp_path)
    assert freedive.predict(tmp_path, CORPUS, rules=rules)["rules"].equals(labels["rules"])
