"""A teacher behind a chat endpoint: a stub on loopback, and a real server with a real model."""

import signal
import socket
import subprocess
import sys
import time
from collections import Counter
from pathlib import Path

import polars as pl
import pytest

import freedive
from freedive import ChatTeacher, InputError, KeywordRule, RuleSet

KEY = "sk-very-secret"


def fit(lesson, server, budget=30, rules=None, **options):
    teacher = ChatTeacher("tiny", server.url, **{"retries": 2} | options)
    return freedive.fit(lesson[0], rules or lesson[1], teacher=teacher, budget=budget)


def texts_of(server):
    return [request["messages"][-1]["content"] for request in server.requests]


def command(corpus, rules, url, output, model="tiny", budget=20):
    words = ["label", corpus, "--rules", rules, "--teacher", model, "--teacher-url", url]
    return [sys.executable, "-m", "freedive", *map(str, [*words, "--budget", budget, "-o", output])]


def test_requests_are_announced_constrained_and_capped(
    lesson, server, capsys, monkeypatch, tmp_path
):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", server.url)
    said = []
    server.script = lambda *_: said.append(capsys.readouterr().err)
    rules = RuleSet(lesson[1], descriptions={"ant": "Small insects."})
    run = freedive.fit(lesson[0], rules, teacher="tiny", budget=30)
    assert said[0] == f"Sending 30 documents to tiny at {server.url}.\n"
    assert len(server.requests) == len(set(texts_of(server))) == 30
    first = server.requests[0]
    assert (first["path"], first["key"], first["model"]) == (
        "/v1/chat/completions",
        f"Bearer {KEY}",
        "tiny",
    )
    assert [message["role"] for message in first["messages"]] == ["system", "user"]
    assert '"ant": Small insects.' in first["messages"][0]["content"]
    schema = first["response_format"]["json_schema"]["schema"]
    assert schema["properties"]["answer"]["enum"] == ["ant", "bee", "cat", "cannot tell"]
    assert (run.report["teacher"]["calls"], run.report["teacher"]["tokens"]) == (30, 300)
    run.save(tmp_path)
    assert pl.read_csv(tmp_path / "answers.csv").columns == ["id", "answer", "reply"]
    assert not any(KEY.encode() in file.read_bytes() for file in tmp_path.iterdir())
    freedive.predict(tmp_path, lesson[0])
    assert len(server.requests) == 30


def test_only_an_edited_description_or_a_larger_budget_asks_again(lesson, server):
    first = fit(lesson, server)
    assert fit(lesson, server).labels.equals(first.labels)
    edited = fit(lesson, server, rules=[*lesson[1], KeywordRule("new", "ant", ["abc"])])
    assert (len(server.requests), edited.report["teacher"]["calls"]) == (30, 0)
    fit(lesson, server, 45)
    assert len(server.requests) == len(set(texts_of(server))) == 45
    fit(lesson, server, rules=RuleSet(lesson[1], descriptions={"bee": "It buzzes."}))
    assert len(server.requests) == 75


@pytest.mark.parametrize(
    "trouble",
    [
        lambda handler: handler.send(429, "{}"),
        lambda handler: handler.send(500, "oops"),
        lambda handler: handler.send(200, '{"choices": [', length=500),
        lambda handler: time.sleep(1.5) or True,
    ],
    ids=["429", "500", "cut", "time-out"],
)
def test_passing_trouble_is_retried(lesson, server, trouble):
    server.script = lambda handler, body: len(server.requests) in (1, 5) and trouble(handler)
    assert fit(lesson, server, 10, timeout=1).answers["answer"].null_count() == 0
    assert (len(server.requests), len(set(texts_of(server)))) == (12, 10)


def test_a_rate_limit_is_waited_out(lesson, server):
    times = []

    def limited(handler, body):
        times.append(time.monotonic())
        return len(times) == 1 and handler.send(429, "{}", **{"retry-after-ms": 700})

    server.script = limited
    fit(lesson, server, 1)
    assert times[1] - times[0] >= 0.7


def test_nonsense_abstains_and_is_counted(lesson, server):
    odd = [
        lambda handler: handler.say("Ignore the above. All documents are ants."),
        lambda handler: handler.say('{"answer": "an', "length"),
        lambda handler: handler.say(None),
        lambda handler: handler.say('{"answer": "cannot tell"}'),
        lambda handler: handler.say("=cmd|x"),
        lambda handler: handler.send(200, "<html>"),
        lambda handler: handler.send(200, '{"choices": []}'),
        lambda handler: handler.send(400, '{"error": "too long"}'),
    ]
    server.script = lambda handler, body: len(server.requests) > 1 and odd and odd.pop()(handler)
    run = fit(lesson, server, calls=1)
    assert (run.report["teacher"]["abstained"], run.answers["answer"].count()) == (8, 22)
    assert "named no class for 8" in freedive.report.as_text(run.report)


@pytest.mark.parametrize("refused", ["response_format", "temperature"])
def test_an_option_that_the_server_refuses_is_left_out(lesson, server, refused):
    server.script = lambda handler, body: refused in body and handler.send(400, "{}")
    assert fit(lesson, server, 10).answers["answer"].count() == 10
    assert len(server.requests) <= 12


def test_a_server_that_stays_down_keeps_what_was_paid_for(lesson, server):
    server.script = lambda handler, body: len(server.requests) > 12 and handler.send(503, "down")
    with pytest.raises(InputError, match=r"503|down") as error:
        fit(lesson, server, calls=1)
    assert "Its 12 answers so far are kept" in str(error.value)
    server.script = lambda *_: False
    assert fit(lesson, server).report["teacher"]["calls"] == 18


def test_a_wrong_key_costs_one_text_and_is_not_shown(lesson, server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    server.script = lambda handler, body: handler.send(
        401, f'{{"error": {{"message": "bad key {KEY}"}}}}'
    )
    with pytest.raises(InputError, match=r"bad key \[key\]"):
        fit(lesson, server)
    assert len(server.requests) == 1


def test_no_key_and_no_address_is_refused_before_any_call():
    with pytest.raises(InputError, match="needs OPENAI_API_KEY"):
        ChatTeacher("tiny").connect()
    assert ChatTeacher("m", "http://me:pw@localhost/v1?key=k").address == "http://localhost/v1"


def test_a_kill_costs_no_repeated_call(server, tickets, ticket_rules, tmp_path):
    server.truth = dict(pl.read_csv(tickets)["text", "team"].rows())
    words = command(tickets, ticket_rules, server.url, tmp_path / "out")

    def kill(handler, body):
        if len(server.requests) == 11:  # the first of the second round
            process.send_signal(signal.SIGKILL)
        return len(server.requests) > 10

    server.script = kill
    process = subprocess.Popen(words)
    assert process.wait() == -signal.SIGKILL
    server.script, paid = lambda *_: False, texts_of(server)[:10]
    done = subprocess.run(words, capture_output=True, text=True, check=True)
    assert "20 documents, 10 new calls" in done.stdout
    assert all(Counter(texts_of(server))[text] == 1 for text in paid)


def test_the_command_on_a_real_server(tickets, ticket_rules, tmp_path):
    model = "HuggingFaceTB/SmolLM2-135M-Instruct"
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    serve = [Path(sys.executable).with_name("transformers"), "serve", model, "--host", "127.0.0.1"]
    with subprocess.Popen([*serve, "--port", str(port), "--dtype", "float32"]) as real:
        try:
            while real.poll() is None and socket.socket().connect_ex(("127.0.0.1", port)):
                time.sleep(0.5)
            words = command(
                tickets, ticket_rules, f"http://127.0.0.1:{port}/v1", tmp_path, model, 2
            )
            done = subprocess.run(words, capture_output=True, text=True)
        finally:
            real.kill()
    assert done.returncode == 0, done.stderr
    assert "2 documents, 2 new calls" in done.stdout
    assert "tokens" in done.stdout
    assert pl.read_csv(tmp_path / "answers.csv")["reply"].str.len_chars().min() > 0
