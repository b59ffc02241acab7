"""Who may use the main listener."""

from support.builders import node, order
from support.raw_http import connect, head, read_answer

TOKEN = "0123456789abcdef0123456789abcdef"


def test_with_a_token_all_of_v1_needs_it(start_daemon):
    daemon = start_daemon({}, [node("cpu-1")], token=TOKEN)
    for method, path in [("POST", "/v1/bid"), ("POST", "/v1/check"), ("GET", "/v1/decisions"),
                         ("GET", "/v1/inventory"), ("GET", "/v1/nowhere")]:
        answer = daemon.request(method, path, order(), auth=False)
        assert answer.status == 401 and answer.headers["WWW-Authenticate"].startswith("Bearer")
    for path in ["//v1/decisions", "/%761/decisions", "/livez/../v1/decisions"]:
        assert daemon.get(path, auth=False).status == 404
    for path in ["/health", "/livez"]:
        assert daemon.get(path, auth=False, headers={"Host": "bidgate.example"}).status == 200


def test_only_the_whole_token_will_do(start_daemon):
    daemon = start_daemon({}, [node("cpu-1")], token=TOKEN)

    def status(authorization):
        return daemon.post("/v1/bid", order(), headers={"Authorization": authorization}).status

    for wrong in ["", "Bearer", "Bearer ", TOKEN, f"Basic {TOKEN}", f"Bearer {TOKEN[:-1]}",
                  f"Bearer {TOKEN}0", f"Bearer {TOKEN.upper()}"]:
        assert status(wrong) == 401, wrong
    assert status(f"Bearer {TOKEN}") == status(f"bearer  {TOKEN}") == 200
    daemon.stop()
    assert TOKEN[:-1] not in daemon.log()


def test_a_stranger_is_refused_before_sending_a_body(start_daemon):
    daemon = start_daemon({}, [node("cpu-1")], token=TOKEN)
    with connect(daemon.port, head("POST", "/v1/bid", Content_Length=1000)) as client:
        assert read_answer(client).status == 401


def test_without_a_token_web_pages_are_kept_out(start_daemon):
    daemon = start_daemon({}, [node("cpu-1")])
    port = daemon.port
    for headers, status in [
        ({"Host": f"localhost:{port}"}, 200),
        ({"Host": f"[::1]:{port}"}, 200),
        ({"Host": "127.0.0.1"}, 200),
        ({"Origin": daemon.url}, 200),
        ({"Host": f"rebound.example:{port}"}, 403),
        ({"Host": "127.0.0.1.rebound.example"}, 403),
        ({"Host": "localhost.rebound.example"}, 403),
        ({"Origin": "https://page.example"}, 403),
        ({"Origin": "http://127.0.0.1:1"}, 403),
        ({"Origin": "null"}, 403),
    ]:
        assert daemon.post("/v1/bid", order(), headers=headers).status == status, headers
        assert daemon.get("/health", headers=headers).status == status, headers
