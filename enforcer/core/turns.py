"""Taking turns with other threads, and with other Enforcer processes in the same working tree."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress

from filelock import FileLock, Timeout

from enforcer.core.git import Repository
from enforcer.core.processes import raise_if_cancelled
from enforcer.core.scratch import writable_state_folder


@contextmanager
def taking_turns(repository: Repository, name: str) -> Iterator[None]:
    """The system releases the lock when its holder dies, so a crash leaves nobody waiting."""
    lock = FileLock(writable_state_folder(repository.git_dir) / f"{name}.lock")
    while not lock.is_locked:
        raise_if_cancelled()
        with suppress(Timeout):
            lock.acquire(timeout=0.2, poll_interval=0.01)
    try:
        yield
    finally:
        lock.release()
