"""Where workers' requests queue for a few threads; more would only fight over the database."""

import asyncio
from collections.abc import Callable, Iterator
from concurrent.futures import Executor, ThreadPoolExecutor
from contextlib import contextmanager
from functools import partial
from typing import TypeVar, TypeVarTuple

from shortlist.api.grouping import Grouper
from shortlist.jobs import answering, leasing
from shortlist.jobs.service import Service

Arguments = TypeVarTuple("Arguments")
Reply = TypeVar("Reply")


class Desk:
    def __init__(self, service: Service, threads: Executor) -> None:
        self._service = service
        self._threads = threads
        self.lease = Grouper(partial(leasing.lease_together, service), threads).ask
        self.submit = Grouper(partial(answering.submit_together, service), threads).ask

    async def run(
        self, operation: Callable[[Service, *Arguments], Reply], *arguments: *Arguments
    ) -> Reply:
        loop = asyncio.get_running_loop()
        return await loop.run_in_executor(self._threads, operation, self._service, *arguments)


@contextmanager
def open_desk(service: Service) -> Iterator[Desk]:
    with ThreadPoolExecutor(service.database.writers, thread_name_prefix="work") as threads:
        yield Desk(service, threads)
