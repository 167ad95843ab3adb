"""Makes up a valid request for any operation of the OpenAPI document."""

import re
from dataclasses import dataclass

from tests.server.access.world import FACTORIES

_EXAMPLES = {"boolean": False, "null": None, "date-time": "2026-01-01T00:00:00Z"}


class Ids:
    """A world, except that the id called `borrowed` comes from `lender`."""

    def __init__(self, world, borrowed=None, lender=None):
        self._world, self.borrowed, self._lender = world, borrowed, lender
        self.used = {}

    def get(self, name):
        self.used[name] = (self._lender if name == self.borrowed else self._world).get(name)
        return self.used[name]

    def __getattr__(self, name):
        return getattr(self._world, name)


@dataclass
class Route:
    method: str
    path: str
    spec: dict
    schemas: dict

    def __post_init__(self):
        self.name = self.spec["operationId"]
        self.role = self.spec.get("x-role")
        self.scope = self.spec.get("x-scope")
        self.schemes = {name for option in self.spec.get("security", ()) for name in option}
        self.path_ids = [
            item["name"] for item in self._parameters("path") if not self._choices(item["schema"])
        ]
        self.optional_ids = set()

    def __str__(self):
        return f"{self.method} {self.path} ({self.name})"

    def request(self, ids):
        """Arguments for `client.request`. An optional id is sent only when it is borrowed."""
        values = {
            item["name"]: ids.get(item["name"])
            if item["name"] in self.path_ids
            else self._choices(item["schema"])[0]
            for item in self._parameters("path")
        }
        url = re.sub(r"\{(\w+)\}", lambda found: str(values[found[1]]), self.path)
        given = FACTORIES.get(f"request_{self.name}", lambda _: {})(ids)
        if "params" not in given:
            query = self._parameters("query")
            fields = {item["name"]: item["schema"] for item in query}
            required = [item["name"] for item in query if item.get("required")]
            given["params"] = self._object(fields, required, ids)
        body = self.spec.get("requestBody", {}).get("content", {}).get("application/json")
        if body and not {"json", "content"} & set(given):
            given["json"] = self._example(body["schema"], "body", ids)
        return {"method": self.method, "url": url, **given}

    def _parameters(self, place):
        return [item for item in self.spec.get("parameters", ()) if item["in"] == place]

    def _resolve(self, schema):
        if "$ref" in schema:
            return self._resolve(self.schemas[schema["$ref"].rpartition("/")[2]])
        options = schema.get("anyOf") or schema.get("oneOf")
        return self._resolve(options[0]) if options else schema

    def _choices(self, schema):
        schema = self._resolve(schema)
        return [schema["const"]] if "const" in schema else schema.get("enum")

    def _object(self, fields, required, ids):
        self.optional_ids |= {_singular(name) for name in fields} & set(FACTORIES)
        sent = [name for name in fields if name in required or _singular(name) == ids.borrowed]
        return {name: self._example(fields[name], name, ids) for name in sent}

    def _example(self, schema, name, ids):
        if choices := self._choices(schema):
            return choices[0]
        schema = self._resolve(schema)
        match schema.get("format") or schema.get("type"):
            case "uuid":
                return ids.get(_singular(name))
            case "object":
                return self._object(schema.get("properties", {}), schema.get("required", ()), ids)
            case "array":
                return [self._example(schema.get("items", {}), name, ids)]
            case "integer" | "number":
                return max(1, int(schema.get("minimum", 1)))
            case kind if kind in _EXAMPLES:
                return _EXAMPLES[kind]
        # Never a URL, so that no route is led to connect anywhere.
        text = "someone@example.com" if name == "email" else "example"
        return text.ljust(schema.get("minLength", 0), "x")


def _singular(name):
    return re.sub(r"_ids$", "_id", name)


def routes_of(document):
    return [
        Route(method.upper(), path, spec, document["components"]["schemas"])
        for path, operations in document["paths"].items()
        for method, spec in operations.items()
        if path.startswith("/api/")
    ]
