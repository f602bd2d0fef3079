"""Makes each command's output and tools fail in each way, in the current folder."""

import os
import resource
import shutil
import signal
import subprocess
import sys
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from expect import refuses, skerry, succeeds

shutil.copy(sys.argv[1], "k.mlir")
shutil.copy(sys.argv[1], "other.mlir")
for folder in ("scratch", "tools", "folder", "many"):
    os.mkdir(folder)
os.environ |= {"TMPDIR": os.path.abspath("scratch"), "SPIRV_TOOLS": os.path.abspath("tools")}
for name in ("out", "out.npy", "many/k.ptx", "many/other.ptx", "many/k.cubin"):
    Path(name).write_text("kept")
np.save("x.npy", np.ones(64, np.float32))
succeeds("compile", "k.mlir", "--target", "vulkan", "-o", "k.spv")

RUN = ["run", "k.mlir", "--grid", "1", "--block", "64", "f32:2"]
WRITERS = [
    ["compile", "k.mlir", "--target", "sm_90"],
    ["compile", "k.mlir", "--target", "vulkan", "--reflect"],
    ["opt", "k.mlir"],
    ["opt", "k.mlir", "--emit-bytecode"],
    ["translate", "--mlir-to-llvmir", "k.mlir"],
    ["link", "k.spv"],
]


def snapshot():
    return {path: path.is_file() and path.read_bytes() for path in Path().rglob("*")}


@contextmanager
def nothing_changes():
    before = snapshot()
    yield
    after = snapshot()
    assert after == before, [path for path in before | after if before.get(path) != after.get(path)]


def small_files():
    resource.setrlimit(resource.RLIMIT_FSIZE, (50, 50))


def stand_in(name, script):
    Path("tools", name).write_text(f"#!/bin/sh\n{script}\n")
    Path("tools", name).chmod(0o755)


def failing_outputs():
    reader, closed = os.pipe()
    os.close(reader)
    os.symlink("loop", "loop")
    with nothing_changes():
        for command in WRITERS:
            refuses("No space left", *command, "-o", "/dev/full")
            refuses("File too large", *command, "-o", "out", preexec_fn=small_files)
            refuses("Is a directory", *command, "-o", "folder")
            refuses("No such file", *command, "-o", "missing/out")
            refuses("symbolic links", *command, "-o", "loop")
        for command in [*WRITERS, ["completion", "bash"], ["--help"], ["opt", "--list-passes"]]:
            refuses("<stdout>: error: cannot write the file: Broken pipe", *command, stdout=closed)
        for command in (WRITERS[0], WRITERS[4]):
            refuses("would replace this input", *command, "-o", "./k.mlir")
        refuses("would replace this input", "link", "k.spv", "-o", "k.spv")
        refuses("would replace this input", *RUN, "in:x.npy", "out:k.mlir:f32:64", "i32:64")
        refuses("2 of 2 files", *WRITERS[0], "other.mlir", "-o", "many", preexec_fn=small_files)
        refuses("linker's input", "compile", "k.mlir", "--target", "gfx942", "-o", "out", preexec_fn=small_files)
        # The first of two arrays stays as it was when the second cannot be written.
        for second in ("/dev/full", "missing/y.npy", "folder"):
            refuses("cannot write", *RUN, "out:out.npy:f32:64", f"out:{second}:f32:64", "i32:64")
        assert skerry(*RUN, "out:new.npy:f32:64", "out:./new.npy:f32:64", "i32:64").returncode == 2
        if os.geteuid() != 0:
            os.chmod("out", 0o444)
            refuses("Permission denied", *WRITERS[0], "-o", "out")
            os.chmod("out", 0o644)


def odd_outputs():
    text = succeeds("opt", "k.mlir")
    os.symlink("folder/new", "dangling")
    Path("shared").touch()
    os.chmod("shared", 0o666)
    for name, written in (("dangling", "folder/new"), ("n" * 255, "n" * 255), ("shared", "shared"), ("./-", "-")):
        succeeds("opt", "k.mlir", "-o", name, umask=0o022)
        assert Path(written).read_bytes() == text
    assert Path("dangling").is_symlink() and os.stat("shared").st_mode & 0o777 == 0o666
    with open("shared", "ab") as log:
        succeeds("opt", "k.mlir", "-o", "/dev/stdout", stdout=log)
    assert Path("shared").read_bytes() == 2 * text
    succeeds("opt", "k.mlir", "--time-passes", "-o", "shared", preexec_fn=lambda: os.close(2))
    assert Path("shared").read_bytes() == text
    succeeds("opt", "shared", "-o", "shared")
    assert Path("shared").read_bytes() == text


ASSEMBLE = ["compile", "k.mlir", "--target", "sm_90", "--emit", "cubin", "--ptxas", "tools/ptxas"]
VALIDATE = ["compile", "k.mlir", "--target", "vulkan", "--validate"]


def failing_tools():
    for name, command in (("ptxas", ASSEMBLE), ("spirv-val", VALIDATE)):
        for script, message, seconds in (
            (r"printf 'no\033[2J\377'; exit 3", r"no\1B[2J\FF", "60"),
            ("kill -9 $$", "killed by signal 9", "60"),
            ("exec sleep 100", "did not finish in 0.2 s", "0.2"),
            ("exec sleep 100 >&- 2>&-", "did not finish in 0.2 s", "0.2"),
            ("exec yes", "printed more than", "60"),
        ):
            stand_in(name, script)
            with nothing_changes():
                assert len(refuses(message, *command, "--tool-timeout", seconds, "-o", "out")) < 10_000
        with nothing_changes():
            refuses("set TMPDIR", *command, "-o", "out", env=os.environ | {"TMPDIR": "missing"})
    for script, message in (("true", "wrote nothing"), ('echo garbage > "$5"', "wrote no valid binary")):
        stand_in("ptxas", script)
        with nothing_changes():
            refuses(message, *ASSEMBLE, "-o", "out")
    stand_in("ptxas", "exec sleep 100")
    with nothing_changes():
        refuses("2 of 2 files", *ASSEMBLE, "other.mlir", "-j", "2", "--tool-timeout", "0.2", "-o", "many")


def interrupt(command, number, is_ready):
    process = subprocess.Popen(
        ["skerry", *command], stderr=subprocess.PIPE, preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)
    )
    while not is_ready():
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.01)
    process.send_signal(number)
    assert b"interrupted" in process.communicate(timeout=60)[1] and process.returncode == -number


def interruptions():
    stand_in("ptxas", 'echo $$ > "$3.new" && mv "$3.new" "$5" && exec sleep 100')
    children = []

    def is_assembling():
        children[:] = [int(path.read_text()) for path in Path("scratch").glob("*/kernel.cubin")]
        return children

    for number, more in ((signal.SIGINT, ["-o", "out"]), (signal.SIGTERM, ["-o", "many/"])):
        with nothing_changes():
            interrupt([*ASSEMBLE, *more], number, is_assembling)
        assert not Path(f"/proc/{children[0]}").exists()
    # opt has its output open while it runs the passes.
    cubins = '"gpu.module"() <{sym_name = "m", targets = [#nvvm.target<chip = "sm_90">]}> ({^bb0:}) : () -> ()'
    Path("gpu.mlir").write_text(cubins)
    os.symlink("tools", "bin")
    with nothing_changes():
        command = ["opt", "gpu.mlir", "--gpu-module-to-binary=format=bin toolkit=.", "-o", "out"]
        interrupt(command, signal.SIGHUP, is_assembling)


failing_outputs()
odd_outputs()
failing_tools()
interruptions()
