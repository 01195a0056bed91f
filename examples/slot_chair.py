"""Predicts the sample chair, cuts a slot in its back, and writes slotted.obj. `whittle` must be on the PATH."""

import json
from subprocess import PIPE, Popen
from typing import Any

with Popen(["whittle", "script"], stdin=PIPE, stdout=PIPE, encoding="utf-8") as whittle:

    def send_request(op: str, **fields: Any) -> Any:
        assert whittle.stdout is not None
        print(json.dumps({"op": op, **fields}), file=whittle.stdin, flush=True)
        reply = json.loads(whittle.stdout.readline())
        if not reply["ok"]:
            raise RuntimeError(reply["error"])
        return reply

    send_request("open", sample=True)
    front = {"center": [0, 0, 0], "right": [1, 0, 0], "up": [0, 0, 1]}
    stroke = {"mode": "erase", "width": 0.05, "points": [[-0.1, 0.85], [0.1, 0.85]]}
    send_request("scribble", view=front, strokes=[stroke])
    print(send_request("export", path="slotted.obj")["faces"], "faces")
