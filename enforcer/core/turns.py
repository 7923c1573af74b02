"""Taking turns with other threads, and with other Enforcer processes in the same working tree."""

from collections.abc import Iterator
from contextlib import contextmanager

from filelock import FileLock, Timeout

from enforcer.core.git import Repository
from enforcer.core.processes import is_cancelled
from enforcer.core.scratch import writable_state_folder


@contextmanager
def taking_turns(repository: Repository, name: str) -> Iterator[None]:
    """The system releases the lock when its holder dies, so a crash leaves nobody waiting."""
    lock = FileLock(writable_state_folder(repository.git_dir) / f"{name}.lock")
    try:
        held = lock.acquire(poll_interval=0.01, cancel_check=is_cancelled)
    except Timeout:
        raise KeyboardInterrupt from None
    with held:
        yield
