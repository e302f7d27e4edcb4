"""Keep the models that the settings ask for loaded, and run jobs on them."""

import logging
from collections.abc import Callable
from concurrent.futures import Future
from enum import Enum
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple, TypeVar

from defscribe.errors import DefscribeError
from defscribe.models.install.store import Build
from defscribe.models.runtime.capacity import EDITOR, Capacity
from defscribe.models.runtime.memory import release_freed_memory
from defscribe.models.runtime.scheduler import Priority, Scheduler

if TYPE_CHECKING:
    from defscribe.models.runtime.engine import Engine

T = TypeVar("T")

log = logging.getLogger(__name__)


class Role(Enum):
    """What a model is loaded for. The runner holds one model for each role."""

    DOCSTRINGS = "docstrings"
    BODIES = "bodies"


class _EngineKey(NamedTuple):
    """Jobs that agree in all of this can use the same engine."""

    folder: Path
    built_at: int
    device: str


class Runner:
    """The loaded models, behind one scheduler. Close it before the program ends.

    Roles that name the same build share one engine. One job runs at a time, whatever its role.

    Args:
        capacity: How much of the machine a model may take.
    """

    def __init__(self, capacity: Capacity = EDITOR) -> None:
        self._capacity = capacity
        self._loaded: dict[Role, tuple[_EngineKey, Engine]] = {}
        self._scheduler: Scheduler[Engine] = Scheduler()

    def engine(self, role: Role = Role.DOCSTRINGS) -> "Engine | None":
        """Return the model that is loaded for a role, if any. Only jobs may decode with it."""
        loaded = self._loaded.get(role)
        return loaded[1] if loaded else None

    def submit(
        self,
        build: Build,
        device: str,
        work: Callable[["Engine"], T],
        priority: Priority = Priority.ASKED,
        role: Role = Role.DOCSTRINGS,
    ) -> Future[T]:
        """Queue a job for a model that is built. Cancelling the future stops the job.

        The model replaces any other of the same role.
        """
        return self._scheduler.submit(lambda: self._load(build, device, role), work, priority)

    def raise_priority(self, job: Future[Any], priority: Priority) -> None:
        """Raise a job's priority."""
        self._scheduler.raise_priority(job, priority)

    def unload(self, role: Role = Role.DOCSTRINGS) -> Future[None]:
        """Free a role's model once nothing else is queued, unless another role shares it."""

        def free(_: object) -> None:
            self._loaded.pop(role, None)
            release_freed_memory()

        return self._scheduler.submit(None, free, Priority.AHEAD)

    def close(self) -> None:
        """Stop all jobs."""
        self._scheduler.close()

    def _load(self, build: Build, device: str, role: Role) -> "Engine":
        try:
            key = _EngineKey(build.folder, (build.folder / "model.bin").stat().st_mtime_ns, device)
            engine = dict(self._loaded.values()).get(key)
            if not engine:
                # The old model is freed before the new one takes its memory.
                self._loaded.pop(role, None)
                engine = self._new_engine(build, device)
        except (OSError, RuntimeError, ValueError) as error:
            if build.is_ready(thorough=True):
                raise DefscribeError(f"the model {build.model} does not load: {error}") from error
            build.discard()
            raise DefscribeError("the built model was damaged; try again to rebuild it") from error
        self._loaded[role] = key, engine
        return engine

    def _new_engine(self, build: Build, device: str) -> "Engine":
        # CTranslate2 takes long to import, and the server must answer `initialize` at once.
        from defscribe.models.runtime.engine import Engine

        engine = Engine(build.folder, device, self._capacity)
        if engine.device_note:
            log.info("Running on %s, as %s.", engine.device, engine.device_note)
        else:
            log.info("Running on %s.", engine.device)
        return engine
