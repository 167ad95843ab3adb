"""Turns what Schemathesis generates into requests that get past the door of a real server."""

import json
import re
from contextlib import suppress
from urllib.parse import quote, urlencode

from tests.server.access.calls import Ids
from tests.server.access.world import FACTORIES, World

_UUID = re.compile(r"[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}", re.IGNORECASE)
_MOMENT = re.compile(r"\d{4}-\d\d-\d\dT")
# What a schema allows, yet a database, a clock or an encoder may not.
_TEXTS = ["a\0b", "a\ud800b", "%_\\", " ", "a\r\nb", "İß\u202e", "http://[", "²", "x" * 70_000]
_MOMENTS = ["0001-01-01T00:00:00+23:59", "9999-12-31T23:59:59-23:59", "9999-12-31T23:59:59Z"]
_NUMBERS = [0, -1, 2**31, 2**63, -(2**63) - 1, 10**400, 1e308, 5e-324, float("nan"), float("inf")]


class Caller:
    """Sends each request as someone who may, about things that exist."""

    def __init__(self, server):
        self.server = server
        self.start_over()

    def start_over(self):
        self.world = World(self.server, "fuzzed")

    def send(self, route, case, random, *, spoilt):
        request, response = self._send(route, case, random, spoilt)
        # Earlier requests may have revoked the caller, or closed the change.
        if response.status_code == 401 and route.schemes:
            self.start_over()
            return self._send(route, case, random, spoilt)
        is_deleted = response.is_success and route.method == "DELETE"
        if route.path_ids and (is_deleted or response.status_code == 409):
            self.world.forget(route.path_ids[-1])
        return request, response

    def _send(self, route, case, random, spoilt):
        try:
            client, request = self._client(route), self._request(route, case, random)
        except (AssertionError, IndexError):  # They may also have ruined what a factory builds on.
            self.start_over()
            client, request = self._client(route), self._request(route, case, random)
        if spoilt:
            _spoil(request, random)
        return request, client.request(route.method, **_encoded(route, request))

    def _client(self, route):
        if not route.schemes:
            return self.server.client()
        if route.role is None:
            return self.world.host.client
        # A route without a scope is about the session itself, and may end it.
        return self.world.admin if route.scope else self.world.user("admin")

    def _request(self, route, case, random):
        request = {"path": case.path_parameters or {}, "params": case.query or {}}
        if case.media_type == "application/json" and not isinstance(case.body, bytes):
            with suppress(TypeError):  # The case has no body.
                request["json"] = json.loads(json.dumps(case.body))
        elif isinstance(case.body, bytes):
            request["content"] = case.body
        request = self._with_real_ids(request, "")
        # Chance never writes a bundle or a valid tracker, so half the cases start from a real one.
        if random.random() < 0.5:
            valid = route.request(Ids(self.world))
            for part in sorted({"params", "json", "content", "headers"} & set(valid)):
                request[part] = _mixed(valid[part], request.get(part), random)
        return request

    def _with_real_ids(self, value, name):
        if isinstance(value, dict):
            return {key: self._with_real_ids(item, key) for key, item in value.items()}
        if isinstance(value, list):
            return [self._with_real_ids(item, name.removesuffix("s")) for item in value]
        if isinstance(value, str) and name in FACTORIES and _UUID.fullmatch(value):
            return self.world.get(name)
        return value


def _mixed(valid, generated, random):
    """The valid part of a request, with some of the generated fields."""
    if not isinstance(valid, dict):
        return valid
    generated = generated if isinstance(generated, dict) else {}
    taken = {key: value for key, value in generated.items() if random.random() < 0.3}
    return json.loads(json.dumps(valid | taken, default=str))


def _spoil(request, random):
    """Replace one value with an awkward one of the same type."""
    places = [place for part in ("params", "json") for place in _leaves(request.get(part))]
    if places:
        holder, key = random.choice(places)
        if not isinstance(holder[key], str):
            holder[key] = random.choice(_NUMBERS)
        else:
            holder[key] = random.choice(_MOMENTS if _MOMENT.match(holder[key]) else _TEXTS)


def _leaves(holder):
    if not isinstance(holder, dict | list):
        return
    for key, value in holder.items() if isinstance(holder, dict) else enumerate(holder):
        if type(value) in (str, int, float) and not _UUID.fullmatch(str(value)):
            yield holder, key
        yield from _leaves(value)


def _encoded(route, request):
    """Written out here, because the client would refuse NaN and lone surrogates."""
    path = re.sub(
        r"\{(\w+)\}",
        lambda name: quote(str(request["path"].get(name[1], "")), safe="", errors="surrogatepass"),
        route.path,
    )
    query = urlencode(request["params"], doseq=True, errors="surrogatepass")[:30_000]
    arguments = {"url": f"{path}?{query}", "headers": dict(request.get("headers", {}))}
    if "json" in request:
        arguments["headers"]["Content-Type"] = "application/json"
        request = {"content": json.dumps(request["json"])} | request
    return arguments | {"content": request.get("content"), "follow_redirects": False}
