"""Compiling one module, or many."""

import json
from collections.abc import Iterable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from os import cpu_count
from typing import Any, NamedTuple

from . import _core
from ._errors import Error, warn
from ._sources import Source, contents_and_name, spell_options


class Compiled(NamedTuple):
    code: bytes
    target: str
    kind: str
    """Such as "ptx" or "hsaco"."""
    messages: str
    """The warnings, and what `print_after` asked for."""
    report_json: str

    @property
    def text(self) -> str:
        return self.code.decode()

    @property
    def report(self) -> dict[str, Any] | None:
        """Each kernel's registers, memory and spills, and each stage's time, if `report=True` was given."""
        return json.loads(self.report_json) if self.report_json else None

    def __repr__(self) -> str:
        return f"<{len(self.code)} bytes of {self.kind} for {self.target}>"


def compile(source: Source, target: str | None = None, *, name: str | None = None, **options: object) -> Compiled:
    """Compile a module. The options are those of `skerry compile`: `emit="cubin"`, `O=3`, `fp_contract="fast"`.

    `name` is what messages call a source that is no file. A Module stays as it is.
    """
    words = spell_options(options) if options else []
    if target:
        words.append("target=" + target)
    if isinstance(source, _core.Module):
        parts = source._compile(words).unpack()
    else:
        parts = _core.compile(*contents_and_name(source, name), words)
    compiled = tuple.__new__(Compiled, parts)
    if compiled.messages and "print_after" not in options:
        warn(compiled.messages)
    return compiled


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
