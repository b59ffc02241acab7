"""HTTP on a bare socket, for what a client library would not send."""

import http.client
import json
import socket

from support.daemon import Answer


def head(method, path, **fields):
    """Content_Length=5 gives the field Content-Length."""
    fields = {"Host": "localhost"} | fields
    lines = [f"{name.replace('_', '-')}: {value}\r\n" for name, value in fields.items()]
    return f"{method} {path} HTTP/1.1\r\n{''.join(lines)}\r\n".encode()


def connect(port, sent=b"", source="127.0.0.1"):
    """Each address in 127.0.0.0/8 can stand for another machine."""
    client = socket.create_connection(("127.0.0.1", port), 60, (source, 0))
    client.sendall(sent)
    return client


def read_answer(client):
    response = http.client.HTTPResponse(client)
    response.begin()
    return Answer(response.status, response.headers, response.read().decode())


def post_many(port, path, value, times):
    """A hundred at a time on one connection, which is far quicker than one by one."""
    body = json.dumps(value).encode()
    with connect(port) as client, client.makefile("rb") as answers:
        for _ in range(times // 100):
            client.sendall((head("POST", path, Content_Length=len(body)) + body) * 100)
            for _ in range(100):
                assert answers.readline() == b"HTTP/1.1 200 OK\r\n"
                answers.read(int(http.client.parse_headers(answers)["Content-Length"]))
