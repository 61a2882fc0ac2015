"""Runs Surefoot, and steps in before each change to a file and each start of a program: boundaries.py ORDERS ARGS...

ORDERS is a JSON object. `at` is a pattern for a boundary's name and `nth` says which of those is meant; there the
`shell` command is run, or the `signal` is sent. With `copy`, a folder, all that it holds at each boundary is saved in
the file `into`: that is what a kill would have left.
"""

import builtins
import io
import json
import os
import pickle
import re
import stat
import subprocess
import sys
import threading
import time

import psutil

CHANGES = {f"os.{name}" for name in ("chmod", "link", "mkdir", "remove", "rename", "rmdir", "symlink", "truncate")}
WRITING = os.O_WRONLY | os.O_RDWR
SETTLED = 10**8
"""Nanoseconds. A file that is younger may change again within the same tick of the file system's clock."""


def program(**orders):
    return [sys.executable, "-P", __file__, json.dumps(orders)]


def contents(folder, known=None):
    """By path: the mode, and a file's bytes or a link's target. `known` saves reading a file again."""
    known, found, folders, now = {} if known is None else known, {}, [folder], time.time_ns()
    while folders:
        for entry in list(os.scandir(folders.pop())):
            status, path = entry.stat(follow_symlinks=False), sys.intern(entry.path)
            mark = status.st_ino, status.st_ctime_ns
            if stat.S_ISDIR(status.st_mode):
                folders.append(path)
            if known.get(path, (None,))[0] == mark:
                found[path] = known[path][1]
                continue
            found[path] = status.st_mode, _data(path, status.st_mode)
            if now - status.st_ctime_ns > SETTLED:
                known[path] = mark, found[path]
    return found


def _data(path, mode):
    if stat.S_ISREG(mode):
        with io.FileIO(path) as file:
            return file.read()
    return os.readlink(path) if stat.S_ISLNK(mode) else None  # noqa: PTH115


class Watcher:
    def __init__(self, at="$^", nth=1, shell=None, signal=None, copy=None, into=None):
        self.pattern, self.left, self.shell, self.signal = re.compile(at), nth, shell, signal
        self.folder, self.into, self.known, self.copies, self.passed = copy, into, {}, [], 0
        self.lock, self.is_inside, self.merges = threading.RLock(), False, []

    def boundary(self, name):
        with self.lock:
            if self.is_inside:
                return
            self.is_inside, self.passed = True, self.passed + 1
            try:
                self.left -= (fits := bool(self.pattern.search(name)))
                is_due = fits and self.left == 0
                if self.folder and (is_due or not self.signal):
                    self.copy(name)
                if is_due:
                    self.act()
            finally:
                self.is_inside = False

    def copy(self, name):
        state = contents(self.folder, self.known)
        if not self.copies or state != self.copies[-1][1]:
            self.copies.append((name, state))

    def save(self):
        if self.into:
            with io.FileIO(self.into, "w") as file:
                file.write(pickle.dumps((self.passed, self.copies)))

    def act(self):
        if self.shell:
            # Git itself does not keep a commit out of a fast-forward that is under way.
            for merge in self.merges:
                await_end(merge)
            subprocess.run(["bash", "-c", self.shell], check=False, capture_output=True)
        if self.signal:
            self.save()
            os.kill(os.getpid(), self.signal)

    def hear(self, event, args):
        if event in CHANGES or (event == "open" and args[2] & WRITING and not isinstance(args[0], int)):
            self.boundary(f"{event.removeprefix('os.')} {args[event == 'os.rename']}")


def await_end(child):
    """Without reaping it, which is for its owner to do."""
    try:
        while child.returncode is None and psutil.Process(child.pid).status() != psutil.STATUS_ZOMBIE:
            time.sleep(0.002)
    except psutil.NoSuchProcess:
        pass


def install(watcher):
    """Python has no audit event for a write, so files that are opened for writing get a class that tells of each."""
    plain_open, plain_start = io.open, subprocess.Popen.__init__

    class Tearing(io.FileIO):
        def write(self, data):
            watcher.boundary(f"write {self.name}")
            half = super().write(data[: len(data) // 2])
            watcher.boundary(f"finish writing {self.name}")
            return half + super().write(data[half:])

    def tearing_open(file, mode="r", buffering=-1, encoding=None, errors=None, newline=None, **more):
        if isinstance(file, int) or more or "+" in mode or "r" in mode:
            return plain_open(file, mode, buffering, encoding, errors, newline, **more)
        raw = Tearing(os.fspath(file), mode.strip("bt"))
        binary = io.BufferedWriter(raw) if buffering else raw
        return binary if "b" in mode else io.TextIOWrapper(binary, encoding, errors, newline)

    def start(child, argv, *args, **options):
        with watcher.lock:
            watcher.boundary(f"start {' '.join(map(str, argv))}")
            plain_start(child, argv, *args, **options)
            watcher.merges += [child] * ("--ff-only" in argv)
        if watcher.folder and "cwd" in options:  # An agent or a check: nothing may change while a copy is made.
            await_end(child)

    io.open = builtins.open = tearing_open
    subprocess.Popen.__init__ = start
    sys.addaudithook(watcher.hear)


if __name__ == "__main__":
    sys.dont_write_bytecode = True
    install(watcher := Watcher(**json.loads(sys.argv.pop(1))))
    from surefoot.__main__ import main

    try:
        main()
    finally:
        watcher.boundary("exit")
        watcher.is_inside = True
        watcher.save()
