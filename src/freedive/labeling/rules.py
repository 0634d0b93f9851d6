"""The declarative rules, which the appliers take too."""

from freedive.rules import KeywordRule, RegexRule, Rule, RuleSet, WhereRule, load_rules

__all__ = ["KeywordRule", "RegexRule", "Rule", "RuleSet", "WhereRule", "load_rules"]
