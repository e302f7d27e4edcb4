"""Turn TARGET arguments into files and the functions in them."""

import difflib
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from pathlib import Path

from defscribe.errors import DefscribeError
from defscribe.syntax.definitions import Definition
from defscribe.syntax.module import Module
from defscribe.workspace import python_files


@dataclass
class Target:
    """All that was asked for in one file.

    Attributes:
        path: The file.
        whole: Whether the file itself, or a folder that holds it, was named.
        names: The qualified names that were given after `::`.
    """

    path: Path
    whole: bool = False
    names: list[str] = field(default_factory=list)


def find_targets(
    arguments: Iterable[str], root: Path | None, complain: Callable[[str], None]
) -> list[Target]:
    """Return one target for each file, however often and by whatever path it was named."""
    targets: dict[Path, Target] = {}
    for argument in arguments:
        given, _, name = argument.partition("::")
        path = Path(given)
        if root and not path.exists():
            path = root / given
        if not (path.is_file() or path.is_dir()):
            complain(f"{given}: no such file or folder")
        elif path.is_dir() and name:
            complain(f"{argument}: a name can follow a file, but not a folder")
        elif path.suffix == ".ipynb":
            complain(f"{given}: notebooks are served in the editor, not on the command line")
        else:
            for file in python_files(path) if path.is_dir() else [path]:
                target = targets.setdefault(file.resolve(), Target(file))
                target.whole |= not name
                target.names += [name.replace("::", ".")] if name else []
    return list(targets.values())


def find_named(module: Module, name: str) -> Definition:
    """Return the definition that a qualified name, or an unambiguous end of one, stands for.

    Raises:
        DefscribeError: If there is none; the message offers the nearest names.
    """
    names = list(dict.fromkeys(each.qualified_name for each in module.definitions))
    longer = [each for each in names if each.endswith(f".{name}")]
    if found := module.named(name) or (module.named(longer[0]) if len(longer) == 1 else None):
        return found
    near = longer or difflib.get_close_matches(name, names)
    hint = f"; did you mean {' or '.join(near[:3])}?" if near else ""
    raise DefscribeError(f"there is no definition named {name}{hint}")


def is_public(function: Definition) -> bool:
    """Tell whether a function is part of its module's interface: not private, and not nested."""
    in_function = any(not scope.is_class for scope in function.lineage() if scope is not function)
    names = (scope.name for scope in function.lineage())
    is_private = any(name.startswith("_") and not name.endswith("__") for name in names)
    return not in_function and not is_private
