"""The JSON Schemas of schema/json, made strict: here a key that they do not list is an error."""

import functools
import json

from jsonschema import Draft202012Validator
from referencing import Registry, Resource

from harness import PROJECT

FOLDER = PROJECT / "schema" / "json"


def closed(schema):
    if isinstance(schema, list):
        return [closed(item) for item in schema]
    if not isinstance(schema, dict):
        return schema
    copy = {key: closed(value) for key, value in schema.items()}
    is_object = "properties" in schema and isinstance(schema.get("type"), str | list)
    return {"additionalProperties": False} | copy if is_object else copy


@functools.cache
def load():
    """Each file's schema, by its name."""
    return {path.name: json.loads(path.read_text()) for path in sorted(FOLDER.glob("*.json"))}


@functools.cache
def validator(reference):
    files = ((name, Resource.from_contents(closed(schema))) for name, schema in load().items())
    return Draft202012Validator({"$ref": reference}, registry=Registry().with_resources(files))


def faults(reference, value):
    errors = validator(reference).iter_errors(value)
    return [f"{reference}: at {error.json_path}: {error.message:.200}" for error in errors]


def of_command(command):
    return f"commands.json#/$defs/{command.replace(' ', '-')}"


def of_request(name, part):
    """`part` is "request" or "result"."""
    return f"requests.json#/$defs/{name}/$defs/{part}"


def listed(schema, place):
    """Yields (place, key) for each key of each object, and again with "!" if it is required."""
    if isinstance(schema, dict) and isinstance(schema.get("type"), str | list):
        yield from ((place, key) for key in schema.get("properties", ()))
        yield from ((place, f"{key}!") for key in schema.get("required", ()))
    children = schema.items() if isinstance(schema, dict) else ()
    for key, child in children:
        yield from listed(child, f"{place}/{key}")
