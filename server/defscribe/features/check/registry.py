"""Every rule, in the order in which they are listed."""

from defscribe.features.check.rules import (
    extra_result,
    invalid_doctest,
    missing_docstring,
    missing_exception,
    missing_parameter,
    missing_result,
    parameter_order,
    renamed_parameter,
    unknown_attribute,
    unknown_parameter,
    wrong_default,
    wrong_style,
    wrong_type,
)

_MODULES = (
    missing_docstring,
    missing_parameter,
    unknown_parameter,
    renamed_parameter,
    parameter_order,
    wrong_type,
    wrong_default,
    extra_result,
    missing_result,
    missing_exception,
    unknown_attribute,
    wrong_style,
    invalid_doctest,
)
RULES = {module.RULE.name: module.RULE for module in _MODULES}
DEFAULT_RULES = frozenset(name for name, rule in RULES.items() if rule.is_default)
