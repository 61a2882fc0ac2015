"""The demo's agent. It calls no model: it copies in the files of a recorded attempt, and says what was recorded."""

import json
import os
import shutil
from pathlib import Path

if __name__ == "__main__":
    attempt = min(json.loads(Path(os.environ["SUREFOOT_STEP"]).read_text())["attempt"], 2)
    recording = Path(__file__).parent / "replay" / str(attempt)
    for source in recording.glob("*.txt"):
        shutil.copyfile(source, source.stem)
    print((recording / "result.json").read_text())
