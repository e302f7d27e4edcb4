"""What the standard library has, for checking a candidate's names and adding its imports."""

import importlib
import sys
import warnings
from types import ModuleType

# Importing these opens a browser, prints, or needs a screen.
_NEVER_IMPORTED = {"antigravity", "this", "idlelib", "tkinter", "turtle", "turtledemo"}
# Names that are imported when undefined. None of them is a likely name for a variable.
_NAMES_BY_MODULE = {
    "collections": "Counter OrderedDict defaultdict deque namedtuple",
    "copy": "deepcopy",
    "datetime": "timedelta",
    "decimal": "Decimal",
    "fractions": "Fraction",
    "functools": "lru_cache reduce",
    "heapq": "heapify heappop heappush",
    "itertools": "combinations groupby islice permutations zip_longest",
    "math": "ceil floor gcd sqrt",
    "operator": "attrgetter itemgetter",
    "pathlib": "Path",
    "typing": "Any Callable Dict Iterable List Optional Set Tuple Union",
    "urllib.parse": "urlencode urljoin urlparse",
}
_MODULE_OF = {name: module for module, names in _NAMES_BY_MODULE.items() for name in names.split()}


def is_standard(module: str) -> bool:
    """Tell whether a dotted name starts with a module that can be looked into."""
    top = module.partition(".")[0]
    return top in sys.stdlib_module_names and top not in _NEVER_IMPORTED


def module_providing(path: str) -> str | None:
    """Return the module to import so that a dotted path works, or None if it does not exist."""
    if not is_standard(path):
        return None
    name, *attributes = path.split(".")
    try:
        found: object = _import(name)
        for attribute in attributes:
            if not isinstance(found, ModuleType | type):
                break
            if hasattr(found, attribute):
                found = getattr(found, attribute)
            elif isinstance(found, ModuleType) and not attribute.startswith("_"):
                found = _import(f"{found.__name__}.{attribute}")
            else:
                return None
            if isinstance(found, ModuleType) and found.__name__ == f"{name}.{attribute}":
                name = found.__name__
    except ImportError:
        return None
    return name


def imports_for(name: str, uses: set[str]) -> set[str] | None:
    """Return the import statements that define a name, or None if there are none.

    Args:
        name: A name that is undefined.
        uses: Each dotted path in the code that starts with it. A module is imported only if all
            of them are its members, so that a stray `numbers` is not taken for the module.
    """
    if name in _MODULE_OF:
        return {f"from {_MODULE_OF[name]} import {name}"}
    modules = {module_providing(path) if path != name else None for path in uses}
    if uses and None not in modules:
        return {f"import {module}" for module in modules}
    if name == "datetime" and all(module_providing(f"datetime.{path}") for path in uses):
        return {"from datetime import datetime"}
    return None


def _import(name: str) -> ModuleType:
    with warnings.catch_warnings(action="ignore"):
        return importlib.import_module(name)
