import pytest

from freedive import InputError
from freedive.rules import load_rules


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("d.dic", "%\r\n1\tjoy\r\n\t02\tpay (Money)\r\n%\r\nhapp*\t1\r\nwin big\t01\t2\r\n"),
        ("d.dic", "%\n1 joy\n2 pay\n%\nhapp* 1\n\nwin big 1 2\n"),
        ("d.csv", "Class;Keyword\njoy;happ*\nJoy ;win big\n;\npay;win big\n"),
        ("d.dicx", "DicTerm,joy,pay\nhapp*,X,\nwin big,X,X\n"),
    ],
)
def test_a_dictionary_gives_a_rule_per_class(write, name, content):
    rules = [(r.name, r.label, r.keywords) for r in load_rules(write(name, content)).rules]
    assert rules == [("d.joy", "joy", ("happ*", "win big")), ("d.pay", "pay", ("win big",))]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("d.dic", "%\n1\tjoy\n%\nhappy\t7\n", "line 4"),
        ("d.dic", "2\nhappy/S\n", "line 1"),
        ("d.csv", "happy,joy\nwin,pay\n", "header with the columns 'keyword' and 'class'"),
        ("d.csv", "keyword,class\nhappy,\n", "'happy' has no class"),
    ],
)
def test_a_mistake_is_named(write, name, content, message):
    with pytest.raises(InputError, match=message):
        load_rules(write(name, content))
