"""Replaces the stages of Triton's pipeline that LLVM does, through Triton's hook for that."""

import warnings
from typing import Any

from triton import knobs

from .. import Builder, Error, Module, Op, __version__, compile, parse
from ._handover import Handover, finish_with_llvm, take_module, with_stand_ins


def kernel_of(module: Module) -> Op:
    functions = (op for op in module.root.regions[0][0].ops if op.name == "llvm.func" and op.regions[0])
    return next(op for op in functions if "<external>" in str(op.attrs["linkage"]))


def add_flag(module: Module, behaviour: str, name: str, value: int) -> None:
    flag = module.attr(f'#llvm.mlir.module_flag<{behaviour}, "{name}", {value} : i32>')
    Builder(module).op("llvm.module_flags", attrs={"flags": [flag]})


def module_of(handover: Handover, name: str) -> Module:
    """With all that Triton would have set on LLVM's module."""
    module = parse(handover.text, name=name)
    if "add_fn_asan_attr" in handover.calls:
        raise Error("Skerry has no address sanitiser for GPUs; skerry.triton.checked finds such faults on the CPU")
    if "set_nvvm_reflect_ftz" in handover.calls:
        add_flag(module, "override", "nvvm-reflect-ftz", 1)
    if "set_abi_version" in handover.calls:
        add_flag(module, "error", "amdhsa_code_object_version", *handover.calls["set_abi_version"])
    if handover.attributes:
        set_amd_attributes(module, handover)
    return module


def set_amd_attributes(module: Module, handover: Handover) -> None:
    kernel, attributes = kernel_of(module), dict(handover.attributes)
    kernel.set_attr("rocdl.flat_work_group_size", attributes.pop("amdgpu-flat-work-group-size"))
    kernel.set_attr("denormal_fp_math_f32", attributes.pop("denormal-fp-math-f32"))
    del attributes["uniform-work-group-size"]  # As every kernel's is.
    kernel.set_attr("passthrough", [[name, value] if value else name for name, value in attributes.items()])
    if "set_all_fn_arg_inreg" in handover.calls:
        kernel.set_attr("arg_attrs", [module.attr("{llvm.inreg}")] * len(kernel.regions[0][0].arguments))


class Stages:
    """The stages of one compile. The first does all the work, so that it can still leave the kernel to LLVM."""

    def __init__(self, backend: Any, stages: dict[str, Any], options: Any, capability: int | None, is_strict: bool):
        self.backend, self.options, self.is_strict = backend, options, is_strict
        self.is_nvidia = "ptx" in stages
        self.extra_arguments = (options, capability) if self.is_nvidia else (options,)
        self.target = f"sm_{capability}" if self.is_nvidia else options.arch
        self.code_name = "ptx" if self.is_nvidia else "amdgcn"
        self.tritons_own = dict(stages)
        self.text = self.code = self.kernel = ""

    def take(self, source: Any, metadata: dict[str, Any]) -> Handover:
        return take_module(self.backend.make_llir, source, metadata, *self.extra_arguments)

    def make_llir(self, source: Any, metadata: dict[str, Any]) -> str:
        handover = self.take(source, metadata)
        try:
            module = module_of(handover, "<Triton's LLVM dialect>")
            self.kernel = str(kernel_of(module).attrs["sym_name"].value)
            self.code = compile(
                module,
                self.target,
                emit="ptx" if self.is_nvidia else "asm",
                fp_contract="fast" if self.options.enable_fp_fusion else "on",
                no_line_info=knobs.compilation.disable_line_info,
                link=handover.libraries,
                libdevice=dict(self.options.extern_libs).get("libdevice"),
                features=",".join(handover.features),
            ).text
        except Error as error:
            if self.is_strict:
                raise
            warnings.warn(f"Skerry leaves this kernel to Triton's LLVM:\n{error}", stacklevel=1)
            return finish_with_llvm(self.backend.make_llir, source, metadata, *self.extra_arguments)
        self.text = handover.text
        return self.text

    def make_code(self, source: str, metadata: dict[str, Any]) -> Any:
        if source != self.text:  # LLVM's own, or the user's through an override.
            self.text = ""
            return self.tritons_own[self.code_name](source, metadata)
        if self.is_nvidia:
            make_ptx = with_stand_ins(self.backend.make_ptx, translate_to_asm=lambda *_, **__: self.code)
            return make_ptx(source, metadata, self.options, self.backend.target.arch)
        metadata["name"] = self.kernel
        return self.code

    def make_hsaco(self, source: str, metadata: dict[str, Any]) -> Any:
        """Triton's assembler is of a later LLVM, which spells some operands otherwise."""
        return compile(source).code if self.text else self.tritons_own["hsaco"](source, metadata)


class Hook:
    """What Triton calls with its stages, and with nothing for the key of its cache. An earlier hook runs after it."""

    def __init__(self, earlier: Any, is_strict: bool):
        self.earlier, self.is_strict = earlier, is_strict

    def __call__(self, *arguments: Any) -> tuple[str, str] | None:
        if not arguments:
            key, digest = self.earlier() if self.earlier else ("", "")
            return f"{key}skerry-{__version__}", f"{digest}skerry-{__version__}"
        backend, stages, options, _, capability = arguments
        if "ptx" in stages or "amdgcn" in stages:
            own = Stages(backend, stages, options, capability, self.is_strict)
            stages |= {"llir": own.make_llir, own.code_name: own.make_code}
            if not own.is_nvidia:
                stages["hsaco"] = own.make_hsaco
        if self.earlier:
            self.earlier(*arguments)
        return None


def enable(*, strict: bool = False) -> None:
    """Make Triton compile through Skerry from now on.

    A kernel that Skerry cannot compile goes to Triton's LLVM, with a warning; if `strict`, it raises Error.
    """
    disable()
    knobs.runtime.add_stages_inspection_hook = Hook(knobs.runtime.add_stages_inspection_hook, strict)


def disable() -> None:
    if isinstance(hook := knobs.runtime.add_stages_inspection_hook, Hook):
        knobs.runtime.add_stages_inspection_hook = hook.earlier
