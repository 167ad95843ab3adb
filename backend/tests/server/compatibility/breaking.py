"""Finds the changes to an OpenAPI document that would break a client of the older one.

A request may come to accept more, and a response to say more: new fields, new members of an
enumeration and new kinds of object. Nothing may go, and nothing may come to be demanded.
"""

from tunediff.server.accounts.models import Role

UPPER_BOUNDS = ("maximum", "exclusiveMaximum", "maxLength", "maxItems", "maxProperties")
LOWER_BOUNDS = ("minimum", "exclusiveMinimum", "minLength", "minItems", "minProperties")


def breaking_changes(old, new):
    comparison = _Comparison(old, new)
    return [
        f"{method.upper()} {path}: {change}"
        for path, operations in old["paths"].items()
        for method, operation in operations.items()
        for change in comparison.operations(operation, new["paths"].get(path, {}).get(method))
    ]


class _Comparison:
    def __init__(self, old, new):
        self.old_schemas = old["components"]["schemas"]
        self.new_schemas = new["components"]["schemas"]

    def operations(self, old, new):
        if new is None:
            yield "is gone"
            return
        yield from _access(old, new)
        yield from self.schemas(_parameters(old), _parameters(new), "parameters", sent=True)
        old_body, new_body = old.get("requestBody", {}), new.get("requestBody", {})
        if new_body.get("required") and not old_body.get("required"):
            yield "body is now required"
        yield from self.contents(old_body, new_body, "body", sent=True)
        for status, response in old["responses"].items():
            if status in new["responses"]:
                yield from self.contents(response, new["responses"][status], status, sent=False)
            else:
                yield f"response {status} is gone"

    def contents(self, old, new, place, sent):
        for media_type, content in old.get("content", {}).items():
            if (found := new.get("content", {}).get(media_type)) is None:
                yield f"{place} is no longer {media_type}"
            else:
                schemas = content.get("schema", {}), found.get("schema", {})
                yield from self.schemas(*schemas, place, sent)

    def schemas(self, old, new, place, sent, seen=()):
        references = old.get("$ref"), new.get("$ref")
        if any(references):
            if references in seen:
                return
            seen = (*seen, references)
        olds, news = _variants(old, self.old_schemas), _variants(new, self.new_schemas)
        wide, narrow = (news, olds) if sent else (olds, news)
        for variant in narrow:
            if not any(_holds(other, variant) for other in wide):
                change = "no longer takes" if sent else "can now be"
                yield f"{place} {change} {variant.get('type', 'anything')}"
        for variant in olds:
            alike = [other for other in news if _holds(other, variant) or _holds(variant, other)]
            tries = [list(self.variants(variant, other, place, sent, seen)) for other in alike]
            yield from min(tries, key=len, default=())

    def variants(self, old, new, place, sent, seen):
        before, after = _members(old), _members(new)
        if before and after and (gone := [value for value in before if value not in after]):
            yield f"{place} has lost {gone}"
        if sent:
            yield from _tightened(old, new, place)
        elif old.get("format") not in (None, new.get("format")):
            yield f"{place} is no longer a {old['format']}"
        was, now = set(old.get("required", ())), set(new.get("required", ()))
        fields = new.get("properties", {})
        for name in sorted(now - was if sent else (was - now) & set(fields)):
            yield f"{place}.{name} is now {'required' if sent else 'optional'}"
        for name, field in old.get("properties", {}).items():
            if name in fields:
                yield from self.schemas(field, fields[name], f"{place}.{name}", sent, seen)
            else:
                yield f"{place}.{name} is gone"
        for key in ("items", "additionalProperties"):
            if isinstance(old.get(key), dict) and isinstance(new.get(key), dict):
                yield from self.schemas(old[key], new[key], f"{place}[]", sent, seen)


def _access(old, new):
    for key in ("operationId", "x-scope"):
        if old.get(key) not in (None, new.get(key)):
            yield f"{key} is now {new.get(key)}"
    if new.get("x-role") and not Role(old.get("x-role") or "viewer").includes(Role(new["x-role"])):
        yield f"now needs the role {new['x-role']}"
    if "security" in new and any(way not in new["security"] for way in old.get("security", [{}])):
        yield "no longer admits the same credentials"


def _tightened(old, new, place):
    for key in (*UPPER_BOUNDS, *LOWER_BOUNDS):
        loosest = max if key in UPPER_BOUNDS else min
        if key in new and (key not in old or loosest(old[key], new[key]) != new[key]):
            yield f"{place} has a tighter {key}"
    for key in ("pattern", "format"):
        if new.get(key) not in (None, old.get(key)):
            yield f"{place} has a new {key}"
    if _members(new) and not _members(old):
        yield f"{place} is now one of {_members(new)}"


def _parameters(operation):
    """As the fields of one object."""
    named = {f"{item['in']}.{item['name']}": item for item in operation.get("parameters", ())}
    return {
        "type": "object",
        "properties": {name: item["schema"] for name, item in named.items()},
        "required": [name for name, item in named.items() if item.get("required")],
    }


def _variants(schema, schemas):
    if "$ref" in schema:
        return _variants(schemas[schema["$ref"].rpartition("/")[2]], schemas)
    options = schema.get("anyOf") or schema.get("oneOf")
    return [v for option in options for v in _variants(option, schemas)] if options else [schema]


def _holds(wide, narrow):
    types = wide.get("type"), narrow.get("type")
    return types[0] in (None, types[1]) or types == ("number", "integer")


def _members(schema):
    return [schema["const"]] if "const" in schema else schema.get("enum")
