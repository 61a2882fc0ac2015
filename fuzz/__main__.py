"""Fuzzes the targets one after another, and prints each kind of failure once, cut down to a few bytes."""

import argparse
import os
import random
import re
import signal
import sys
import tempfile
import time
import traceback
from pathlib import Path

import atheris

from fuzz.mutations import mutated

with atheris.instrument_imports(include=["surefoot"], enable_loader_override=False):
    from fuzz.targets import ROOT, TARGETS

PATIENCE = 1.0
"""Seconds of the processor for one input."""
USUAL, LONGEST = 2000, 20_000


class Hang(BaseException):
    pass


def _give_up(*_):
    raise Hang


def failure(target, data):
    """Its kind and place, by which two failures are known to be one."""
    try:
        signal.setitimer(signal.ITIMER_VIRTUAL, PATIENCE)
        try:
            target.run(data)
        finally:
            signal.setitimer(signal.ITIMER_VIRTUAL, 0)
    except (Exception, Hang) as error:  # noqa: BLE001
        frames = traceback.extract_tb(error.__traceback__)
        ours = [each for each in frames if re.search(r"/src/surefoot/|/fuzz/(documents|messages)", each.filename)][-1]
        said = f": {error}" if isinstance(error, AssertionError) else ""
        return f"{type(error).__name__} at {os.path.relpath(ours.filename, ROOT)}:{ours.lineno}{said}"
    return None


def smallest(target, data, kind):
    size, deadline = len(data) // 2, time.process_time() + PATIENCE
    while size and time.process_time() < deadline:
        for start in reversed(range(0, len(data), size)):
            if (
                time.process_time() < deadline
                and failure(target, shorter := data[:start] + data[start + size :]) == kind
            ):
                data = shorter
        size //= 2
    return data


def shown(data):
    """As Python, for `kept.py`."""
    parts = re.split(rb"(?s)((.{1,9}?)\2{40,})", data)
    runs = [f"{unit!r} * {len(run) // len(unit)}" for run, unit in zip(parts[1::3], parts[2::3], strict=True)]
    pieces = (piece for pair in zip(map(repr, parts[::3]), [*runs, ""], strict=True) for piece in pair)
    return " + ".join(piece for piece in pieces if piece not in ("", "b''"))


def fuzz(name, seconds, more):
    """Ends the process, as the fuzzer cannot be left in any other way."""
    target, found, runs = TARGETS[name], set(), 0
    seeds = [*target.seeds(), *(text[:USUAL] for text in more if re.search(target.sign.encode(), text))]
    (corpus := ROOT / ".cache/fuzz" / name).mkdir(parents=True, exist_ok=True)
    for number, seed in enumerate(seeds):
        (corpus / f"seed-{number}").write_bytes(seed)

    def one(data):
        nonlocal runs
        runs += 1
        if (kind := failure(target, data)) and kind not in found:
            found.add(kind)
            print(f"  {kind}\n    {shown(data if kind.startswith('Hang') else smallest(target, data, kind))}")
        if sum(os.times()[:4]) > seconds:
            print(f"{name}: {runs} inputs, {len(found)} kinds of failure", flush=True)
            os._exit(bool(found))

    def mutate(data, most, seed):
        chance, data = random.Random(seed), data[:USUAL]
        if chance.random() < 0.3:
            return atheris.Mutate(data, USUAL)
        return mutated(data, seeds, chance)[:most]

    with (corpus.parent / f"{name}.log").open("w") as log:
        os.dup2(log.fileno(), sys.stderr.fileno())
    atheris.Setup([name, str(corpus), f"-max_len={LONGEST}", "-len_control=0"], one, custom_mutator=mutate)
    atheris.Fuzz()


def main():
    parser = argparse.ArgumentParser("python -m fuzz", description=__doc__)
    parser.add_argument("targets", nargs="*", metavar="TARGET", help=f"all, or some of: {', '.join(TARGETS)}")
    parser.add_argument("--seconds", type=float, default=20, help="of the processor, for each target")
    parser.add_argument("--seeds", type=Path, nargs="+", default=[], metavar="FILE", help="more seeds")
    options = parser.parse_args()
    if unknown := set(options.targets) - set(TARGETS):
        parser.error(f"no such target: {', '.join(unknown)}")
    signal.signal(signal.SIGVTALRM, _give_up)
    failed = False
    with tempfile.TemporaryDirectory() as home:
        os.environ.update(HOME=home, CODEX_HOME=home)  # A host's transcript looks for its records there.
        for name in options.targets or TARGETS:
            if not os.fork():
                fuzz(name, options.seconds, [file.read_bytes() for file in options.seeds])
            failed |= bool(os.wait()[1])
    return int(failed)


sys.exit(main())
