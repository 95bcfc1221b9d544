import json

from tagtalk.chat import MOST_QUESTION_CHARACTERS


def hear(socket):
    return json.loads(socket.recv(timeout=60))


def hear_ending(socket):
    """Every event up to the first that is not a step."""
    heard = [hear(socket)]
    while heard[-1]["type"] == "step":
        heard.append(hear(socket))
    return heard


def send(socket, kind, **fields):
    socket.send(json.dumps({"type": kind, **fields}))


def ask(socket, question):
    send(socket, "ask", question=question)
    return hear_ending(socket)


def test_steps_come_before_the_answer(site):
    with site.chat() as socket:
        assert hear(socket)["model"] == "none"
        *steps, ending = ask(socket, "plot Pressure on 2024-03-01")
    assert [event["step"]["status"] for event in steps] == ["running", "ok"]
    [artifact] = ending["answer"]["artifacts"]
    assert ending["figures"][artifact["id"]]["data"][0]["y"] == list(range(24))
    file = site.http.get(f"/api/v1/artifacts/{artifact['id']}")
    assert "Plotly.newPlot" in file.text
    assert file.headers["Content-Security-Policy"].startswith("sandbox")


def test_a_follow_up_works_after_connecting_again(site):
    with site.chat() as socket:
        conversation = hear(socket)["conversation"]
        ask(socket, "average Pressure on 2024-03-01")
    with site.chat(conversation) as socket:
        assert hear(socket)["conversation"] == conversation
        assert ">23</span></strong>" in ask(socket, "and the maximum?")[-1]["html"]


def test_two_sockets_never_share_a_conversation(site):
    with site.chat() as first:
        conversation = hear(first)["conversation"]
        with site.chat(conversation) as second:
            assert hear(second)["conversation"] != conversation


def test_the_chat_goes_on_after_bad_commands(site):
    with site.chat() as socket:
        hear(socket)
        for nonsense in ("hello", b"\xff", '{"type": "ask"}'):
            socket.send(nonsense)
            assert hear(socket)["type"] == "refused"
        send(socket, "stop")  # with nothing to stop, nothing is said
        assert ask(socket, "x" * (MOST_QUESTION_CHARACTERS + 1))[-1]["type"] == "error"
        assert "11.5" in ask(socket, "average Pressure on 2024-03-01")[-1]["html"]


def test_one_question_at_a_time_until_it_is_stopped(waiting_site):
    with waiting_site.chat() as socket:
        hear(socket)
        for _ in range(2):
            send(socket, "ask", question="average Pressure")
            assert ask(socket, "maximum Pressure")[-1]["type"] == "refused"
            send(socket, "stop")
            assert hear_ending(socket)[-1] == {"type": "stopped"}
