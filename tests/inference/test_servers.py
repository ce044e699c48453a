"""A mock server, for the faults and habits that a real llama-server will not show."""

import asyncio
import http.server
import json
import threading

import pytest

from stillroom.chat.turns import Turn
from stillroom.core.errors import StillroomError
from stillroom.core.settings import Settings
from stillroom.inference import server
from stillroom.inference.interface import Request, complete
from stillroom.inference.server import ServerModel
from stillroom.inference.server_replies import event_data

FRANCE = Request(messages=[{"role": "user", "content": "What is the capital of France?"}], most_tokens=30)
CITY = FRANCE.changed(grammar='root ::= "Paris" | "Lyon"')
PARIS = [{"content": "Pa"}, {"content": "ris"}, "stop"]


@pytest.fixture
def mock():
    """Answers from `mock.answers`: a list of deltas and a finish reason to stream, or (status, headers, body)."""

    class Handler(http.server.BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            made.seen.append((self.path, self.headers["authorization"], body))
            answer = made.answers.pop(0)
            if isinstance(answer, list):
                choices = [{"finish_reason": each} if isinstance(each, str) else {"delta": each} for each in answer]
                events = "".join(f"data: {json.dumps({'choices': [c]}, ensure_ascii=False)}\n\n" for c in choices)
                answer = 200, {"content-type": "text/event-stream"}, events + "data: [DONE]\n\n"
            elif answer == "silence":
                return self.rfile.read()  # It returns when the client gives up.
            self.send_response(answer[0])
            for header in answer[1].items():
                self.send_header(*header)
            self.end_headers()
            return self.wfile.write(answer[2].encode())

    made = http.server.HTTPServer(("127.0.0.1", 0), Handler)
    made.seen, made.answers, made.settings = (
        [],
        [],
        Settings(server=f"http://127.0.0.1:{made.server_port}", server_model="big"),
    )
    threading.Thread(target=made.serve_forever, args=[0.01]).start()
    yield made
    made.shutdown()
    made.server_close()


async def test_back_off_is_longer_for_429_and_honours_retry_after(mock, monkeypatch):
    waits, sleep = [], asyncio.sleep
    monkeypatch.setattr(server.asyncio, "sleep", lambda seconds: (seconds and waits.append(seconds)) or sleep(0))
    mock.answers = [
        (503, {}, ""),
        (429, {}, ""),
        (429, {"Retry-After": "33"}, ""),
        [{"content": "Pa"}, {"content": "ris"}],
    ]
    assert await complete(ServerModel(mock.settings), FRANCE) == "Paris" and waits == [0.5, 5, 33]
    path, _, body = mock.seen[0]
    assert (path, body["model"], body["temperature"], body["max_tokens"]) == ("/v1/chat/completions", "big", 0, 30)


@pytest.mark.parametrize(
    ("answer", "cause"),
    [
        ((401, {}, '{"error": {"message": "Wrong key sk-secret"}}'), "401 Unauthorized. Wrong key …"),
        ((404, {}, ""), "404"),
        ((429, {"Retry-After": "9999"}, ""), "429"),
        ((307, {"Location": "/elsewhere"}, ""), "307"),
        ((200, {"content-type": "text/event-stream"}, "data: <html>\n\n"), "does not answer as"),
        ("silence", "did not finish within"),
    ],
)
async def test_other_faults_fail_at_once_and_never_show_the_key(mock, monkeypatch, answer, cause):
    monkeypatch.setenv("STILLROOM_SERVER_KEY", "sk-secret")
    mock.answers = [answer]
    with pytest.raises(StillroomError, match=cause):
        await complete(ServerModel(mock.settings.changed(request_seconds=0.3 if answer == "silence" else 60)), FRANCE)
    assert [authorization for _, authorization, _ in mock.seen] == ["Bearer sk-secret"]


async def test_native_calls_are_pieced_together_and_a_server_without_them_gets_text(workspace, mock, write):
    workspace.imports.add([write("a\n3\n4\n", "t.csv")])
    workspace.settings, chat = mock.settings, workspace.chats.open().id
    parts = [{"name": "query", "arguments": '{"sql": "SELECT su'}, {"arguments": 'm(a) FROM t"}'}]
    mock.answers = [[{"tool_calls": [{"index": 0, "function": part}]} for part in parts], [{"content": "It is 7."}]]
    mock.answers.append([{"content": "I have no second try."}])
    assert (await workspace.chats.send(chat, "Sum?", Turn(agent=True))).text == "It is 7."
    asked, result = mock.seen[1][2]["messages"][-2:]
    assert asked["tool_calls"][0]["id"] == result["tool_call_id"]
    action = [{"content": "Action: query\nAction Input: SELECT max(a) FROM t"}]
    mock.answers = [(400, {}, "big does not support tools"), action, [{"content": "Final Answer: It is 4."}], []]
    assert (
        await workspace.chats.send(chat, "Most?", Turn(agent=True))
    ).text == "It is 4." and "tools" not in mock.seen[-1][2]


def bodies(mock):
    return [body for _, _, body in mock.seen]


async def test_a_server_is_told_not_to_think_and_streams_once_it_is_seen_not_to(mock):
    mock.answers, model = [PARIS, PARIS], ServerModel(mock.settings)
    assert [[piece async for piece in model.stream(FRANCE)] for _ in range(2)] == [["Paris"], ["Pa", "ris"]]
    body = bodies(mock)[0]
    assert (body["chat_template_kwargs"], body["reasoning_effort"]) == ({"enable_thinking": False}, "none")
    assert model.context == 4096 and "grammar" not in body


@pytest.mark.parametrize(
    "thought",
    [{"reasoning_content": "Hm"}, {"reasoning": "Hm"}, {"content": "<think>Hm"}, {"content": "Hm, is it Lyon?"}],
)
async def test_a_reply_spent_on_thinking_is_asked_for_again_with_room(mock, thought):
    whole = [thought, {"content": "</think>\n\n" if "content" in thought else None}, *PARIS, {"content": "! And"}]
    mock.answers, model = [[thought, "length"], whole, whole], ServerModel(mock.settings)
    assert [await complete(model, FRANCE.changed(stop=["!"])) for _ in range(2)] == ["Paris", "Paris"]
    assert [(body["max_tokens"], "stop" in body) for body in bodies(mock)] == [(30, True), (2078, False), (2078, False)]


@pytest.mark.parametrize(
    ("asked", "answer", "cause"),
    [
        (FRANCE, [{"reasoning": "Hm"}, "length"], "thought for too long"),
        (FRANCE, [{"content": "Hm, is it Lyon?"}, "length"], "thought for too long"),
        (FRANCE, ["content_filter"], "content filter"),
        (CITY, [{"content": "Pa"}, "length"], "before the reply was whole"),
    ],
)
async def test_a_reply_with_no_whole_answer_says_why(mock, asked, answer, cause):
    mock.answers = [answer, answer]
    with pytest.raises(StillroomError, match=cause):
        await complete(ServerModel(mock.settings), asked)


async def test_a_long_reply_is_not_taken_for_thinking_ever_after(mock):
    mock.answers, model = [[{"content": "Pa"}, "length"], PARIS, PARIS], ServerModel(mock.settings)
    assert [await complete(model, FRANCE) for _ in range(2)] == ["Paris", "Paris"]
    assert [body["max_tokens"] for body in bodies(mock)] == [30, 2078, 30]


async def test_a_field_that_is_refused_is_left_out(mock):
    model = ServerModel(mock.settings)
    refusals = [(400, {}, "Unknown parameter: 'reasoning_effort'"), (422, {}, "Bad request")]
    mock.answers = [*refusals, PARIS, (500, {}, "Failed to parse grammar"), PARIS]
    assert [await complete(model, CITY) for _ in range(2)] == ["Paris", "Paris"]
    first = bodies(mock)[0]
    assert first["grammar"] == first["structured_outputs"]["grammar"] == CITY.grammar
    assert ["reasoning_effort" in body for body in bodies(mock)] == [True, False, False, False, False]
    assert ["structured_outputs" in body for body in bodies(mock)] == [True, True, False, True, False]
    assert all("chat_template_kwargs" in body for body in bodies(mock))


async def test_a_refusal_for_another_cause_does_not_turn_thinking_on(mock):
    mock.answers, model = [(400, {}, "Too long"), (400, {}, "Too long"), PARIS], ServerModel(mock.settings)
    with pytest.raises(StillroomError, match="Too long"):
        await complete(model, FRANCE)
    assert await complete(model, FRANCE) == "Paris" and "reasoning_effort" in bodies(mock)[-1]


async def test_tokens_are_counted_by_the_server_or_else_estimated(mock):
    model = ServerModel(mock.settings.changed(server=f"{mock.settings.server}/team/v1"))
    mock.answers = [(200, {}, '{"tokens": [7, 8]}'), (404, {}, "No such page")]
    assert [await model.count_tokens("123456") for _ in range(3)] == [2, 6, 6]
    assert await complete(model, FRANCE.changed(most_tokens=0)) == ""
    assert [path for path, _, _ in mock.seen] == ["/team/tokenize"] * 2


async def test_only_a_line_end_ends_an_event(mock):
    text = "a\u2028b\u2029c\x85d"
    mock.answers = [[{"content": text}]]
    assert await complete(ServerModel(mock.settings), FRANCE) == text

    async def byte_by_byte():
        for byte in f": ping\r\ndata: {text}\r\n\r\ndata:[DONE]\n\ndata: last".encode():
            yield bytes([byte])

    assert [data.decode() async for data in event_data(byte_by_byte())] == [text, "last"]
