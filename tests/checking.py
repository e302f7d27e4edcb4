"""Run the check's rules on a text, with no files."""

from defscribe.features.check.findings import faults_of, findings_in, safe_fixes
from defscribe.features.check.registry import DEFAULT_RULES
from defscribe.features.check.rule import Surroundings
from defscribe.features.docstring.plan import Scope, plan_for
from defscribe.settings import Settings
from defscribe.syntax.module import Module


def surroundings(rules=DEFAULT_RULES, **settings):
    return Surroundings(frozenset(rules), Settings(**settings), lambda names: None)


def complaints_about(module, definition):
    return [each.fault.complaint for each in faults_of(module, definition, surroundings())]


def findings(module, known):
    plan = plan_for(module, Scope(), known.settings, known.follow)
    plan.lacks_module_docstring = False
    return findings_in(module, plan, known)


def broken_rules(text, *arguments, **settings):
    return [each.rule.name for each in findings(Module(text), surroundings(*arguments, **settings))]


def fixed(text):
    module, known = Module(text), surroundings()
    return module.edited(safe_fixes(module, findings(module, known), known)[0])
