"""Runs skerry, and checks how it ends."""

import subprocess


def skerry(*words, **how):
    how = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "timeout": 120, **how}
    return subprocess.run(["skerry", *words], check=False, **how)


def succeeds(*words, **how):
    done = skerry(*words, **how)
    assert done.returncode == 0, (words, done.returncode, done.stderr[:1000])
    return done.stdout


def refuses(message, *words, **how):
    done = skerry(*words, **how)
    assert done.returncode == 1 and message.encode() in done.stderr, (words, done.returncode, done.stderr[:1000])
    return done.stderr
