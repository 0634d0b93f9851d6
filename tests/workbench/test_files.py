"""The two files are the state, and the server is private."""

import json
import resource
import socket
import sys
import time
from pathlib import Path

import polars as pl
import pytest

import freedive
from freedive import InputError
from freedive.pipeline import sampling
from freedive.report.picking import draw_order
from freedive.workbench import Bench, actions
from freedive.workbench.rules_file import RulesFile

RULES = """# Our teams
[[rule]]  # money
name = "payments"
label = "billing"
keywords = [
  "invoice",  # the commonest
  "refund",
]

# Parcels
[[rule]]
name = "shipping"
label = "delivery"
keywords = ["parcel"]
"""
ENTRY = {"name": "sign", "label": "account", "kind": "regex", "value": r"(?i)pass\w+"}


def settled(bench):
    while (state := json.loads(bench.state(-1, 0))["state"])["busy"]:
        time.sleep(0.01)
    return state


@pytest.fixture
def open_bench(tickets, tmp_path, write):
    write("rules.toml", RULES)

    def make(corpus=tickets, rules="rules.toml", budget=0, **options):
        paths = [tmp_path / rules], tmp_path / "gold.csv", tmp_path / "out"
        settled(bench := Bench(corpus, *paths, budget, **options))
        return bench

    return make


@pytest.mark.parametrize("ending", ["\n", "\r\n"])
def test_edits_keep_comments_and_order_and_can_be_undone(write, ending):
    file = RulesFile(write("rules.toml", before := RULES.replace("\n", ending)))
    was = file.entries()[0]
    file.save_rule(was | {"value": ["invoice", 'a "b"']}, was)
    file.save_rule(ENTRY, None)
    file.save_class("other", ["The rest."], ["account", "billing", "delivery"])
    file.set_default("other")
    file.drop_keyword("payments", 'a "b"')
    content, rules = file.path.read_text(), freedive.rules.load_rules(file.path)
    assert all(
        comment in content for comment in ("# Our teams", "# money", "# the commonest", "# Parcels")
    )
    assert (rules.names, rules.rules[0].keywords) == (
        ("payments", "shipping", "sign"),
        ("invoice",),
    )
    assert (rules.default, rules.descriptions) == ("other", {"other": ("The rest.",)})
    while file.can_undo:
        file.undo()
    assert file.path.read_bytes() == before.encode()


def test_an_editors_change_is_never_overwritten(write):
    file = RulesFile(write("rules.toml", RULES))
    was = file.entries()[1]
    file.save_rule(ENTRY, None)
    write("rules.toml", edited := file.path.read_text().replace('["parcel"]', '["box"]'))
    for change in (
        lambda: file.save_rule(was | {"name": "x"}, was),
        file.undo,
        lambda: file.save_rule(ENTRY, None),
    ):
        with pytest.raises(InputError):
            change()
        assert file.path.read_text() == edited


def test_a_class_outlives_its_last_rule(open_bench):
    bench = open_bench()
    actions.answer(bench, "T001", ["delivery"], "chosen")
    actions.drop_rule(bench, name="shipping")
    assert settled(bench)["error"] is None
    with pytest.raises(InputError, match="gold label of 1"):
        actions.drop_class(bench, name="delivery")


def test_a_broken_file_shows_its_error_and_the_last_result_stays(open_bench, write):
    bench = open_bench()
    run = bench.view.run
    write("rules.toml", RULES + "[[rule")
    assert "rules.toml" in settled(bench)["error"]
    with pytest.raises(InputError):
        actions.save_rule(bench, entry=ENTRY, was=None)
    assert (bench.view.run, bench.rules.path.read_text()) == (run, RULES + "[[rule")
    write("rules.toml", RULES.replace('"parcel"', '"parcel", "courier"'))
    assert "Coverage" in settled(bench)["said"]
    write("gold.csv", "id,label\nT999,billing\n")
    assert "T999" in settled(bench)["error"]


def test_answers_keep_the_rest_of_the_gold_file(open_bench, write):
    path = write("gold.csv", "Class;ID;note\nBilling;T003;vu à Paris\ndelivery;T002;\n", "cp1252")
    bench = open_bench()
    actions.answer(bench, "T004", ["billing"], "hard")
    path.write_text(path.read_text() + "billing,T005,mine,chosen\n")
    actions.answer(bench, "T002", None, "chosen")
    assert path.read_text().splitlines() == [
        "Class,ID,note,picked",
        "Billing,T003,vu à Paris,random",
        "billing,T004,,hard",
        "billing,T005,mine,chosen",
    ]


def test_the_random_labels_are_a_first_part_of_one_draw(open_bench, tickets):
    bench, ids = open_bench(), pl.read_csv(tickets).select("id")
    draw = ids["id"].gather(draw_order(ids, pl.repeat(1.0, 108, eager=True).to_numpy()))
    actions.answer(bench, draw[1], ["billing"], "chosen")
    for _ in range(25):
        doc = actions.next_document(bench, [])
        actions.answer(bench, doc["key"], ["delivery"], doc["picked"])
    random = {key for key, given in bench.gold.labels().items() if given.picked == "random"}
    assert random == set(draw[: len(random)])
    assert 5 <= len(random) <= 7


def test_a_preview_counts_matches_additions_and_gold(open_bench, tickets):
    bench, texts = open_bench(), pl.read_csv(tickets)
    refunds = texts.filter(pl.col("text").str.contains(r"(?i)\brefund\b"))["id"]
    actions.answer(bench, refunds[0], ["billing"], "chosen")
    actions.answer(bench, refunds[1], ["delivery"], "chosen")
    entry = {"name": "x", "label": "billing", "kind": "keywords", "value": ["refund"]}
    found = actions.preview(bench, entry, None)
    assert [found[name] for name in ("matches", "added", "gold", "right")] == [
        len(refunds),
        0,
        2,
        1,
    ]
    assert actions.preview(bench, entry, "payments")["added"] > 0
    with pytest.raises(InputError, match="nowhere"):
        actions.save_rule(bench, entry=entry | {"kind": "where", "value": "nowhere > 1"}, was=None)


def test_a_large_corpus_works_on_a_sample_and_exports_what_label_would(
    open_bench, topics, write, tmp_path, monkeypatch
):
    monkeypatch.setattr(sampling, "MAX_DOCUMENTS", 500)
    frame, rules = topics(4_000)
    frame.write_csv(corpus := tmp_path / "corpus.csv")
    lines = (
        f'[[rule]]\nname = "{r.name}"\nlabel = "{r.label}"\nkeywords = ["{r.keywords[0]}"]\n'
        for r in rules
    )
    path, gold = (
        write("rules.toml", "".join(lines)),
        write("gold.csv", "id,label\n00007,ant\n03999,cat\n"),
    )
    bench = open_bench(corpus)
    state = settled(bench)
    assert (state["error"], state["documents"], len(state["gold"])) == (None, 4_000, 2)
    assert state["held"] < 600
    bench.export()
    assert "Wrote 4,000 labels" in settled(bench)["said"]
    freedive.label(corpus, path, tmp_path / "direct", gold=gold)
    for name in ("labels.csv", "shares.csv", "report.json"):
        assert (tmp_path / "out" / name).read_bytes() == (tmp_path / "direct" / name).read_bytes()


def test_the_teacher_is_asked_only_by_the_button_and_within_the_budget(open_bench, write):
    asked = []
    bench = open_bench(
        budget=60, teacher=lambda texts: asked.extend(texts) or ["billing"] * len(texts)
    )
    assert (asked, settled(bench)["teacher"]["next"]) == ([], 50)
    bench.ask_teacher(50)
    assert (settled(bench)["teacher"]["next"], len(asked)) == (10, 50)
    actions.save_class(bench, name="billing", sentences=["Money."])
    bench.ask_teacher(50)
    assert (settled(bench)["teacher"]["left"], len(asked)) == (0, 60)


def test_the_corpus_cannot_be_the_gold_file(write):
    path = write("gold.csv", "id,text,label\n1,a,x\n2,b,y\n")
    with pytest.raises(InputError):
        Bench(path, [], path, Path("out"), 0)


def test_only_the_token_holder_on_this_machine_is_answered(start, tickets, tmp_path):
    running = start(tickets)
    own, body = {"X-Token": running.token}, '{"words": ""}'
    assert running.request("GET", f"/?token={running.token}")[0] == 200
    assert running.request("POST", "/search", body, **own)[0] == 200
    refused = [
        running.request("GET", "/"),
        running.request("GET", "/?token=&ticket="),
        running.request("GET", f"/?token={running.token}", Host="elsewhere.invalid"),
        running.request("POST", "/search", body),
        running.request("POST", "/search", body, **own, Origin="http://elsewhere.invalid"),
        running.request("POST", "/search", body, **own, Host="localhost.elsewhere.invalid"),
    ]
    assert [status for status, _ in refused] == [403] * 6
    assert running.request("POST", "/answer", "[", **own)[0] == 400
    with socket.socket() as other:  # the port is still free at another address of this machine
        other.bind(("127.0.0.2", int(running.host.split(":")[1])))
    assert list(tmp_path.iterdir()) == []


def test_a_kill_loses_nothing(start, tickets):
    running = start(tickets)
    running.call("save-class", name="billing", sentences=[])
    running.settled()
    assert running.call("answer", key="T003", names=["billing"], picked="chosen") is None
    running.process.kill()
    assert start(tickets).settled()["gold"] == [["T003", [0]]]


@pytest.mark.skipif(sys.platform != "linux", reason="it limits another process")
def test_a_full_disk_gives_a_message_and_leaves_the_files_whole(start, tickets, tmp_path):
    running = start(tickets)
    for name, key in (("billing", "T003"), ("account", "T001")):
        running.call("save-class", name=name, sentences=[])
        running.settled()
        running.call("answer", key=key, names=[name], picked="chosen")
    running.settled()
    before = {path: path.read_bytes() for path in tmp_path.iterdir()}
    resource.prlimit(running.process.pid, resource.RLIMIT_FSIZE, (9, resource.RLIM_INFINITY))
    assert running.call("answer", key="T002", names=["billing"], picked="chosen")["error"]
    assert running.call("save-class", name="delivery", sentences=[])["error"]
    running.call("export")
    state = running.settled()
    assert state["error"]
    assert len(state["gold"]) == 2
    assert {path: path.read_bytes() for path in tmp_path.iterdir()} == before
