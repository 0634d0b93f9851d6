import subprocess
import sys
import tomllib

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import freedive
from freedive import InputError, KeywordRule, RuleSet
from freedive.report.keywords import Drop, matches
from freedive.report.phrases import phrases
from freedive.report.suggested import Suggestion, Suggestions

texts = st.text(st.characters(codec="utf-8"), min_size=1).filter(str.strip)


def assert_on_topic(found, topics, classes):
    assert {rule.label for rule in found.rules} == set(classes)
    for rule in found.rules:
        assert all(set(keyword.split()) & set(topics[rule.label]) for keyword in rule.keywords)


def test_suggestions_are_on_topic_and_add_the_coverage_that_they_state(make_corpus, rules, topics):
    corpus = make_corpus(600)
    found = freedive.suggest(corpus, rules, top=3)
    assert_on_topic(found, topics, topics)
    best = found.add[0]
    before, after = (freedive.fit(corpus, r).report for r in (rules, [*rules, best.rule]))
    assert after["covered"] - before["covered"] == best.added > 0
    assert after["rules"][-1]["documents"] == best.documents
    for keyword, example in zip(best.rule.keywords, best.examples, strict=True):
        assert keyword in example and f'#   "{keyword}": {example}' in str(found)


def test_names_keywords_that_mislead_or_never_match(make_corpus, topics):
    rules = [
        KeywordRule(word, name, [word]) for name, words in topics.items() for word in words[:4]
    ]
    rules.append(KeywordRule("mixed", "tools", ["chisel", "melon", "unicorn"]))
    found = freedive.suggest(make_corpus(900), rules)
    assert [(d.rule, d.keyword) for d in found.drop] == [("mixed", "melon"), ("mixed", "unicorn")]
    assert '"unicorn" from rule "mixed": it never matches.' in str(found)


def styled(topic_words):
    """Long documents in two styles. All of those about health are in the newer one."""
    rng, rows = np.random.default_rng(0), []
    old, new, topic = (
        [f"{stem}{chr(97 + i // 26)}{chr(97 + i % 26)}" for i in range(size)]
        for stem, size in (("old", 300), ("new", 300), ("clinic", 20))
    )
    for row in range(2000):
        words = list(rng.choice([*new, *["how", "often"] * 5] if row < 300 else old, 60))
        if row < 87:
            words += [*rng.choice(topic, topic_words), *["health"] * (row < 70 or not topic_words)]
        rows.append(" ".join(words))
    return pl.DataFrame({"text": rows})


@pytest.mark.parametrize("topic_words", [0, 6])
def test_words_of_a_style_are_not_suggested_for_a_class(topic_words):
    rules = RuleSet([KeywordRule("health", "health", ["health"])], default="other")
    found = freedive.suggest(styled(topic_words), rules)
    assert all("clinic" in word for rule in found.rules for word in rule.keywords)
    assert not found.drop


def test_accepting_every_suggestion_does_no_harm(make_corpus, rules):
    corpus = make_corpus(900)
    found = freedive.suggest(corpus, rules)
    before, after = (
        freedive.fit(corpus, given, truth="topic").report["scores"]["accuracy"]
        for given in (rules, [*rules, *found.rules])
    )
    assert found.add and after >= before - 0.005


@pytest.mark.parametrize("given_rules", [0, 1])
@pytest.mark.parametrize("multilabel", [False, True])
def test_starts_from_gold_labels(make_corpus, rules, topics, given_rules, multilabel):
    corpus = make_corpus()
    gold = corpus[:30].select("id", "topic")
    found = freedive.suggest(corpus, rules[:given_rules], gold=gold, multilabel=multilabel, top=3)
    assert_on_topic(found, topics, topics)


def test_the_default_class_gets_no_rule(make_corpus, rules, topics):
    found = freedive.suggest(make_corpus(), RuleSet(rules[:1], default="other"), top=1)
    assert_on_topic(found, topics, ["fruit"])


def test_says_what_it_needs_to_start(corpus):
    with pytest.raises(InputError, match=r"no rules.*--gold"):
        freedive.suggest(corpus)
    with pytest.raises(InputError, match="at least two classes"):
        freedive.suggest(corpus, gold=corpus.filter(topic="fruit").select("id", "topic"))


@given(texts, texts, texts, texts)
def test_any_text_stays_text_in_the_toml(name, label, keyword, example):
    rule = KeywordRule(name, label, [keyword])
    found = Suggestions(
        [Suggestion(rule, 2, 1, 0.5, 0.9, (example,))], [Drop(name, keyword, "why")]
    )
    assert tomllib.loads(str(found)) == {
        "rule": [{"name": name, "label": label, "keywords": [keyword]}]
    }


@given(st.lists(st.text("abİß天气 ,'’-_1\n\u00a0é", max_size=20), min_size=1, max_size=5))
def test_a_phrase_fires_as_a_keyword_wherever_it_was_found(documents):
    names, found = phrases(pl.Series(documents), 1)
    assert found.shape == (len(documents), len(names))
    if len(names):
        assert (matches(pl.Series(documents), names.to_list()).toarray() >= found.toarray()).all()


def test_the_commands_output_can_be_appended_to_the_rules(make_corpus, tmp_path):
    make_corpus().write_csv(corpus := tmp_path / "corpus.csv")
    rules = tmp_path / "rules.toml"
    rule = '[[rule]]\nname = "{}"\nlabel = "{}"\nkeywords = ["{}"]'
    given = [("a", "fruit", "apple"), ("b", "tools", "saw"), ("c", 'birds \\"é\\"', "crow")]
    rules.write_text("\n".join(rule.format(*parts) for parts in given), encoding="utf-8")
    before = freedive.fit(corpus, rules).report
    with rules.open("ab") as file:
        command = [sys.executable, "-m", "freedive", "suggest", corpus, "--rules", rules]
        subprocess.run(command, stdout=file, check=True)
    after = freedive.fit(corpus, rules).report
    assert len(after["classes"]) == 3
    assert after["coverage"] > before["coverage"] + 0.3
