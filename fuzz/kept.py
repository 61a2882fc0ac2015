"""Inputs that once broke a target, and seeds that no test has in so many words."""

KEPT = {
    "config": [b'{"a":1,"a":1,"b":2}', b'{"a":{"b":1},"a":{"b":1}}'],
    "ledger": [
        b'{"a":' * 20_000,
        b'{"v":1,"id":"b","after":["a"],"at":"2030-01-02T03:04:05.000Z","type":"later","data":{"plan":"01-01"}}\n',
    ],
    "results": [
        b'So:\n```json\n{"status": "done", "summary": "x", "findings": [{"claim": "y", "severity": "major"}]}\n```',
    ],
    "roadmap": [b"## Phase 2\n|Phase|Status\n|2"],
    "runners": [b"test result: ok. " + b"0" * 5000 + b" passed", b"Tests  " + b"1" * 16_000 + b" failed | 1 passed"],
    "state": [b"## Decisions\nNone\n i", b"## Decisions\n- None\n  of them"],
    "transcripts": [
        b'{"type":"stopped","reason":5,"tokens":true}',
        b'{"type":"cost","usd":"1"}',
        b'{"type":"failed","code":3,"said":1}',
        b'{"type":"assistant","message":{"id":"m","usage":{"input_tokens":1},"content":[{"type":"text","text":"x"}]}}\n'
        b'{"type":"result","result":"x","is_error":false,"subtype":"success","total_cost_usd":0.1,"usage":{}}',
        b'{"type":"thread.started","thread_id":"t"}\n{"type":"turn.started"}\n'
        b'{"type":"item.completed","item":{"type":"agent_message","text":"x"}}\n'
        b'{"type":"turn.completed","usage":{"input_tokens":1,"output_tokens":2}}',
        b'{"type":"text","text":"x"}\n{"type":"call","id":"c","kind":"edit","arguments":{}}\n'
        b'{"type":"cost","usd":0.1}\n{"type":"stopped","reason":"end_turn","tokens":3}',
    ],
}
