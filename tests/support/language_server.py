"""Opens one document in a language server."""

import json
import re

from support.harness import run


def diagnostics(argv, path, text):
    document = {"uri": path.as_uri(), "languageId": path.suffix[1:], "version": 1, "text": text}
    messages = [
        {"id": 1, "method": "initialize", "params": {"capabilities": {}}},
        {"method": "textDocument/didOpen", "params": {"textDocument": document}},
        {"id": 2, "method": "shutdown"},
        {"method": "exit"},
    ]
    bodies = (json.dumps({"jsonrpc": "2.0", **message}) for message in messages)
    output = run(*argv, stdin="".join(f"Content-Length: {len(body)}\r\n\r\n{body}" for body in bodies)).check().stdout
    answers = map(json.loads, re.split(r"Content-Length: \d+\r\n\r\n", output)[1:])
    (published,) = (each for each in answers if each.get("method") == "textDocument/publishDiagnostics")
    return [each["message"] for each in published["params"]["diagnostics"]]
