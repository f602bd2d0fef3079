"""Takes a module from Triton at the point where it would leave MLIR for LLVM.

One function of each back end runs the last MLIR passes and then drives LLVM. A copy of it is run whose `llvm` is a
stand-in, so the passes, the options and the metadata stay Triton's own, and nothing of Triton's is changed.
"""

import types
from collections.abc import Callable
from typing import Any

NATIVE_NAMES = {"ir", "passes", "llvm", "nvidia", "amd", "instrument"}


class Recorder:
    """Takes the place of one of Triton's objects. A native function that is given it is noted, and not called."""

    def __init__(self) -> None:
        self.calls: dict[str, tuple[Any, ...]] = {}


class IdlePassManager(Recorder):
    def enable_debug(self) -> None:
        pass

    def run(self, module: Any, name: str) -> None:
        pass


class Handover(Recorder):
    """Stands for the LLVM module and for its kernel."""

    def __init__(self) -> None:
        super().__init__()
        self.text = ""
        self.attributes: dict[str, str] = {}
        self.features: list[str] = []

    @property
    def libraries(self) -> list[str]:
        return list(self.calls.get("link_extern_libs", [[]])[0])

    def get_functions(self) -> list["Handover"]:
        return [self]

    def is_declaration(self) -> bool:
        return False

    def is_external_linkage(self) -> bool:
        return True

    def set_calling_conv(self, convention: int) -> None:
        """Skerry knows the kernel by its attributes."""

    def add_fn_attr(self, name: str, value: str) -> None:
        self.attributes[name] = value

    def remove_fn_attr(self, name: str) -> None:
        self.attributes.pop(name, None)

    def add_fn_target_feature(self, feature: str) -> None:
        self.features.append(feature)

    def add_fn_asan_attr(self) -> None:
        self.calls["add_fn_asan_attr"] = ()


class StandIn:
    """One of Triton's native modules or functions, but for the functions that are replaced."""

    def __init__(self, real: Any, name: str, replaced: dict[str, Callable[..., Any]]):
        self._real, self._name, self._replaced = real, name, replaced

    def __getattr__(self, name: str) -> Any:
        member = self._replaced.get(name) or getattr(self._real, name)
        is_wrapped = isinstance(member, types.ModuleType) or callable(member)
        return StandIn(member, name, self._replaced) if is_wrapped else member

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        if not arguments or not isinstance(arguments[0], Recorder):
            return self._real(*arguments, **keywords)
        arguments[0].calls[self._name] = arguments[1:]
        return True


def with_stand_ins(method: Any, **replaced: Callable[..., Any]) -> Callable[..., Any]:
    """A copy of a back end's method, in which some of the native functions are replaced."""
    function = getattr(method, "__func__", method)
    names = dict(function.__globals__)
    names |= {name: StandIn(names[name], name, replaced) for name in NATIVE_NAMES & names.keys()}
    copy = types.FunctionType(function.__code__, names, None, function.__defaults__, function.__closure__)
    return copy if function is method else types.MethodType(copy, method.__self__)


def take_module(make_llir: Any, *arguments: Any) -> Handover:
    """Run the half of a back end's `make_llir` that is MLIR's."""
    handover = Handover()

    def to_module(module: Any, context: Any) -> Handover:
        handover.text = str(module)
        return handover

    with_stand_ins(make_llir, to_module=to_module)(*arguments)
    if not handover.text:
        raise NotImplementedError("this version of Triton leaves MLIR in a way that Skerry does not know")
    return handover


def finish_with_llvm(make_llir: Any, *arguments: Any) -> str:
    """Run the other half."""
    return str(with_stand_ins(make_llir, pass_manager=lambda context: IdlePassManager())(*arguments))
