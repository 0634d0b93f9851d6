"""The kinds of rule, and the one function that runs them, for the main job and the appliers."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from freedive.rules.base import Rule
from freedive.rules.conditions import WhereRule
from freedive.rules.documents import Documents
from freedive.rules.functions.function import LabelingFunction
from freedive.rules.hits import Hits
from freedive.rules.keywords import KeywordRule
from freedive.rules.patterns import RegexRule

# Each kind, by the field that stands for it in a rules file and in a saved model.
KINDS: dict[str, type[Rule]] = {"keywords": KeywordRule, "regex": RegexRule, "where": WhereRule}


def is_declarative(rule: object) -> bool:
    """Say whether a rule is plain data. A function or a user's subclass is code."""
    return type(rule) in KINDS.values()


def find_hits(rules: Sequence[Any], documents: Documents) -> Hits:
    """Run rules of any kinds on some documents.

    Parameters
    ----------
    rules : sequence of rules and labeling functions
    documents : Documents

    Returns
    -------
    Hits

    Examples
    --------
    >>> rules = [KeywordRule("cash", "spam", ["cash"]), RegexRule("sum", "spam", "[0-9]+")]
    >>> hits = find_hits(rules, Documents(["Hi", "Win 50 in cash"], places=True))
    >>> hits.rows.tolist(), hits.rules.tolist(), hits.places.tolist()
    ([1, 1], [0, 1], [[10, 14], [4, 6]])
    """
    groups: dict[Any, list[int]] = defaultdict(list)
    for position, rule in enumerate(rules):
        # Whatever has a call of its own is called on each record.
        groups[type(rule) if type(rule).__call__ is Rule.__call__ else LabelingFunction].append(
            position
        )
    parts = []
    for kind, positions in groups.items():
        group = [rules[j] for j in positions]
        has_columns = len(documents) or kind is LabelingFunction  # an empty list shows none
        hits = kind.hits(group, documents) if has_columns else Hits.of(group, [], [])
        parts.append(hits.moved(positions))
    return Hits.join(parts)
