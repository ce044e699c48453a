"""The language model's process: PARENT FILE. One JSON request on each line in, and JSON pieces out.

A new line on the input, of any kind, ends the reply that is being written.
"""

import json
import os
import queue
import sys
import threading
from collections.abc import Iterator
from typing import Any

import psutil

from stillroom.core.children import end_with_parent

CONTEXT = 4096


def main() -> None:
    end_with_parent(int(sys.argv[1]))
    requests: queue.Queue[str] = queue.Queue()

    def listen() -> None:
        for line in sys.stdin:
            requests.put(line)
        os._exit(0)  # The app has gone.

    threading.Thread(target=listen, daemon=True).start()
    from llama_cpp import Llama

    cores = min(psutil.cpu_count(logical=False) or 2, 8) if (os.cpu_count() or 2) > 4 else os.cpu_count()
    model = Llama(sys.argv[2], n_ctx=CONTEXT, n_threads=cores, n_threads_batch=cores, n_gpu_layers=-1, verbose=False)
    while True:
        request = json.loads(requests.get())
        if "messages" not in request:
            continue
        try:
            for text in _reply(model, request["messages"], request["most_tokens"]):
                print(json.dumps({"id": request["id"], "text": text}), flush=True)
                if not requests.empty():
                    break
            print(json.dumps({"id": request["id"]}), flush=True)
        except ValueError as error:
            print(json.dumps({"id": request["id"], "error": str(error)}), flush=True)


def _reply(model: Any, messages: list[dict[str, str]], most_tokens: int) -> Iterator[str]:
    from llama_cpp.llama_chat_format import Jinja2ChatFormatter

    if "tokenizer.chat_template" not in model.metadata:
        raise ValueError("this model has no chat template, so it is not made for conversation")
    end, start = (
        model.detokenize([t], special=True).decode() if t >= 0 else "" for t in (model.token_eos(), model.token_bos())
    )
    template = Jinja2ChatFormatter(model.metadata["tokenizer.chat_template"], end, start)
    # Text from a table must not be able to spell a control token, and so speak as the system.
    turns: Any = [message | {"content": message["content"].replace("<|", "< |")} for message in messages]
    while True:
        prompt = model.tokenize(
            template(messages=turns, enable_thinking=False).prompt.encode(), add_bos=False, special=True
        )
        if len(prompt) + most_tokens <= CONTEXT:
            break
        if len(turns) <= 2:
            raise ValueError("the message is too long for it")
        del turns[1]
    for chunk in model.create_completion(
        prompt, max_tokens=most_tokens, temperature=0, repeat_penalty=1.1, stream=True
    ):
        yield chunk["choices"][0]["text"]


if __name__ == "__main__":
    main()
