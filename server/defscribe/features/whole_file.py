"""Document a file: find what it needs, one job for each docstring."""

from collections.abc import Iterator
from dataclasses import dataclass

from defscribe.features.coverage import Follow, is_public, needs_docstring
from defscribe.features.update import has_sections, is_up_to_date
from defscribe.settings import Settings
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module


@dataclass(frozen=True)
class Scope:
    """What a run over whole files covers.

    Attributes:
        private: Whether private and nested definitions count too.
        update: Whether docstrings with sections are brought up to date.
        convert: Whether those are also turned into the style of the settings.
    """

    private: bool = False
    update: bool = False
    convert: bool = False


def due_in(
    module: Module, scope: Scope, settings: Settings, follow: Follow
) -> Iterator[Definition]:
    """Yield the definitions whose docstrings are to be written or updated."""
    for definition in module.definitions:
        if not (scope.private or is_public(definition)):
            continue
        if not definition.is_documented:
            if needs_docstring(module, definition, settings, follow):
                yield definition
            continue
        is_kept_up = scope.update and has_sections(definition)
        if is_kept_up and (scope.convert or not is_up_to_date(module, definition)):
            yield definition
