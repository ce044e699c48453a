"""The language model's process: PARENT FILE CONTEXT. One JSON request on each line in, and JSON pieces out.

A new line on the input, of any kind, ends the reply that is being written.
"""

import json
import os
import queue
import sys
import threading
from typing import Any

from stillroom.core.children import end_with_parent, yield_to_the_window
from stillroom.inference.interface import Request


def main() -> None:
    end_with_parent(int(sys.argv[1]))
    yield_to_the_window()
    # A thread that spins while it waits for another takes the core that the other needs.
    os.environ.setdefault("GOMP_SPINCOUNT", "1000")
    requests: queue.Queue[str] = queue.Queue()
    # On Windows, a library that looks at standard input as it loads would wait for ever behind the thread's read.
    lines = os.fdopen(os.dup(0), encoding="utf-8")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)

    def listen() -> None:
        for line in lines:
            requests.put(line)
        os._exit(0)  # The app has gone.

    threading.Thread(target=listen, daemon=True).start()
    # llama.cpp loads only now that standard input is out of its way.
    from stillroom.inference.writer import Writer

    writer = Writer(sys.argv[2], int(sys.argv[3]))
    while True:
        order = json.loads(requests.get())
        if not order:
            continue
        try:
            if "count" in order:
                answer(order, tokens=writer.count_tokens(order["count"]))
                continue
            request = Request.model_validate(order)
            for text in writer.reply(request, order["temperature"], should_stop=lambda: not requests.empty()):
                answer(order, text=text)
            answer(order)
        except Exception as error:  # Loading the model again takes far longer than telling of any fault.
            answer(order, error=str(error) or type(error).__name__)


def answer(order: dict[str, Any], **fields: object) -> None:
    print(json.dumps({"id": order["id"], **fields}), flush=True)


if __name__ == "__main__":
    main()
