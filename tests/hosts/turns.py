"""What the scripted model says and writes in more than one file of tests."""

DONE = {"text": 'Here you are.\n```json\n{"status": "done", "summary": "Made it."}\n```'}
CONTENT = {"text": '{"status": "done", "findings": []}'}
BLOCKED = {"text": '{"status": "blocked", "summary": "Refused."}'}

STEP = {"find": {"ID": r"Step (\S+@\w+)", "BRIEF": r"brief: (.+brief\.md)"}}
TEST = "from mul import mul\n\n\ndef test_mul():\n    assert mul(2, 3) == 6\n"
