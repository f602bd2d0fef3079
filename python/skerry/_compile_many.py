"""Spreading compiles over an executor."""

from collections.abc import Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from os import cpu_count
from typing import Any

from ._compile import Compiled, compile
from ._errors import Error
from ._sources import Source


def compile_or_explain(source: Source, target: str | None, options: dict[str, Any]) -> Compiled | Error:
    try:
        return compile(source, target, **options)
    except Error as error:
        return error.with_traceback(None)


def compile_many(
    sources: Iterable[Source],
    target: str | None = None,
    *,
    executor: Executor | None = None,
    return_errors: bool = False,
    **options: object,
) -> list[Any]:
    """Compile each source, and give a Compiled for each, in order. By default there is a thread for each core.

    The first Error is raised, unless `return_errors` is set: then each stands in its source's place.
    """
    if executor is None:
        with ThreadPoolExecutor(cpu_count()) as own:
            return compile_many(sources, target, executor=own, return_errors=return_errors, **options)
    futures: list[Future[Compiled | Error]] = []
    try:
        futures.extend(executor.submit(compile_or_explain, source, target, options) for source in sources)
        results = []
        for future in futures:
            results.append(result := future.result())
            if isinstance(result, Error) and not return_errors:
                raise result
        return results
    finally:
        for future in futures:
            future.cancel()
