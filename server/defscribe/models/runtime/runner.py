"""Keep the model that the settings ask for loaded, and run jobs on it."""

import logging
from collections.abc import Callable
from concurrent.futures import Future
from typing import TYPE_CHECKING, Any, TypeVar

from defscribe.errors import DefscribeError
from defscribe.models.install.store import Build
from defscribe.models.runtime.capacity import EDITOR, Capacity
from defscribe.models.runtime.memory import release_freed_memory
from defscribe.models.runtime.scheduler import Priority, Scheduler

if TYPE_CHECKING:
    from defscribe.models.runtime.engine import Engine

T = TypeVar("T")

log = logging.getLogger(__name__)


class Runner:
    """The loaded model, behind its scheduler. Close it before the program ends.

    Args:
        capacity: How much of the machine the model may take.

    Attributes:
        engine: The loaded model, if any. Only jobs may decode with it.
    """

    def __init__(self, capacity: Capacity = EDITOR) -> None:
        self._capacity = capacity
        self.engine: Engine | None = None
        self._loaded: object = None
        self._scheduler: Scheduler[Engine] = Scheduler()

    def submit(
        self,
        build: Build,
        device: str,
        work: Callable[["Engine"], T],
        priority: Priority = Priority.ASKED,
    ) -> Future[T]:
        """Queue a job for a model that is built. Cancelling the future stops the job."""
        return self._scheduler.submit(lambda: self._load(build, device), work, priority)

    def raise_priority(self, job: Future[Any], priority: Priority) -> None:
        """Raise a job's priority."""
        self._scheduler.raise_priority(job, priority)

    def unload(self) -> Future[None]:
        """Give the model's memory back once nothing else is queued. The next job loads it again."""

        def free(_: object) -> None:
            self.engine = None
            release_freed_memory()

        return self._scheduler.submit(None, free, Priority.AHEAD)

    def close(self) -> None:
        """Stop all jobs."""
        self._scheduler.close()

    def _load(self, build: Build, device: str) -> "Engine":
        # CTranslate2 takes long to import, and the server must answer `initialize` at once.
        from defscribe.models.runtime.engine import Engine

        try:
            wanted = (build.folder, (build.folder / "model.bin").stat().st_mtime_ns, device)
            if not self.engine or self._loaded != wanted:
                self.engine = None  # Frees the old model before the new one takes its memory.
                self.engine, self._loaded = Engine(build.folder, device, self._capacity), wanted
                note = self.engine.device_note
                log.info("Running on %s%s.", self.engine.device, f", as {note}" if note else "")
        except (OSError, RuntimeError, ValueError) as error:
            if build.is_ready(thorough=True):
                raise DefscribeError(f"the model {build.model} does not load: {error}") from error
            build.discard()
            raise DefscribeError("the built model was damaged; try again to rebuild it") from error
        return self.engine
