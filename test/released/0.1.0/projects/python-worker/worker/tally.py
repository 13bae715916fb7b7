"""A worker: one JSON-RPC message a line, in and out. Each session has its own process, and so its own total."""

import json
import sys

total = 0

for line in sys.stdin.buffer:
    request = json.loads(line)
    if "id" not in request:
        continue  # "cancel" needs no answer, and these calls are too quick to interrupt.
    amount = request["params"]["amount"]
    if total + amount < 0:
        answer = {"error": {"code": 1, "message": "The total cannot fall below 0."}}
    else:
        total += amount
        answer = {"result": {"total": total}}
    print(json.dumps({"jsonrpc": "2.0", "id": request["id"], **answer}), flush=True)
