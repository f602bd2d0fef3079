"""Skerry in place of LLVM, in Triton; and Triton's kernels on the checked CPU executor."""

from ._checked import checked
from ._stages import disable, enable

__all__ = ["checked", "disable", "enable"]
