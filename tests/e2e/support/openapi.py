"""Holds real answers to docs/openapi.yaml."""

import jsonschema
import yaml

from support.daemon import ROOT

DESCRIPTION = yaml.safe_load((ROOT / "docs/openapi.yaml").read_text())


def conforming(method, path, answer):
    """The answer's body, parsed if it is JSON, after checking it against the description."""
    responses = DESCRIPTION["paths"][path.partition("?")[0]][method.lower()]["responses"]
    response = responses.get(str(answer.status), responses["default"])
    if "$ref" in response:
        response = DESCRIPTION["components"]["responses"][response["$ref"].rpartition("/")[2]]
    media_type = answer.headers.get_content_type()
    assert media_type in response["content"], (answer.status, media_type, answer.text)
    body = answer.json() if media_type.endswith("json") else answer.text
    schema = response["content"][media_type]["schema"] | {"components": DESCRIPTION["components"]}
    jsonschema.Draft202012Validator(schema).validate(body)
    return body


def described(daemon, path, body=None, status=200, **options):
    """A GET, or with a body a POST, whose answer has this status and fits the description."""
    method = "GET" if body is None else "POST"
    answer = daemon.request(method, path, body, **options)
    assert answer.status == status, answer.text
    return conforming(method, path, answer)
