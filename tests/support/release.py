"""The names that a release promises to keep.

Run as a script, it prints those of the tfdoctor that its Python has. See
tests/fixtures/format-1/README.md. So it imports nothing from the tests.
"""

import inspect
import json
import subprocess
import sys
from pathlib import Path

import click

import tfdoctor
from tfdoctor.cli.main import tfdoctor as program


def command_line():
    """For each command: its flags, whether they take a value, their choices, and its arguments."""
    context = click.Context(program)
    commands = {name: program.get_command(context, name) for name in program.list_commands(context)}
    return {name: list(_usage(command)) for name, command in {"": program, **commands}.items()}


def _usage(command):
    arguments = [param for param in command.params if isinstance(param, click.Argument)]
    for position, argument in enumerate(arguments, 1):
        yield f"argument {position}"
        if argument.nargs == -1:
            yield f"argument {position} repeated"
    for option in command.params:
        if isinstance(option, click.Option):
            for flag in (*option.opts, *option.secondary_opts):
                yield flag if option.is_flag else f"{flag} VALUE"
                if option.multiple:
                    yield f"{flag} repeated"
                yield from (f"{flag}={choice}" for choice in getattr(option.type, "choices", ()))


def notebook():
    """For each public name: a function's arguments, or what a class has."""
    return {name: list(_parts(getattr(tfdoctor, name))) for name in tfdoctor.__all__}


def _parts(public):
    if inspect.isfunction(public):
        yield from inspect.signature(public).parameters
    elif not issubclass(public, Exception):
        for name, member in inspect.getmembers(public):
            if not name.startswith("_") or name == "_repr_html_":
                yield name
                if inspect.isfunction(member):
                    _, *arguments = inspect.signature(member).parameters
                    yield from (f"{name}({argument})" for argument in arguments)


def records(schema):
    """For each record of a JSON schema: its fields, and the records that each may hold."""
    return {
        name: {field: list(_references(kind)) for field, kind in record["properties"].items()}
        for name, record in schema["$defs"].items()
        if "properties" in record
    }


def kinds(schema):
    """For each kind of document, its record."""
    mapping = schema["discriminator"]["mapping"]
    return {kind: reference.rpartition("/")[2] for kind, reference in mapping.items()}


def _references(node):
    if isinstance(node, dict) and "$ref" in node:
        yield node["$ref"].rpartition("/")[2]
    elif isinstance(node, dict | list):
        for child in node.values() if isinstance(node, dict) else node:
            yield from _references(child)


def field_paths(all_records, name, inside=()):
    """Such as `snapshot.machine.cpu.flags`. A record's own name is no promise."""
    for field, held in all_records.get(name, {}).items():
        yield field
        for inner in set(held) - {*inside, name}:
            for path in field_paths(all_records, inner, (*inside, name)):
                yield f"{field}.{path}"


def _main(schema_file):
    schema = json.loads(Path(schema_file).read_text("utf-8"))
    listing = [sys.executable, "-m", "tfdoctor", "rules", "--format", "json"]
    rules = {}
    for rule in json.loads(subprocess.check_output(listing))["rules"]:
        rules.setdefault(rule["id"].partition(".")[0], []).append(rule["id"])
    sections = {
        "commands": command_line(),
        "rules": rules,
        "notebook": notebook(),
        "kinds": kinds(schema),
        "records": records(schema),
    }
    blocks = []
    for title, section in sections.items():
        rows = ",\n".join(f"  {json.dumps(key)}: {json.dumps(row)}" for key, row in section.items())
        blocks.append(f' "{title}": {{\n{rows}\n }}')
    print("{\n" + ",\n".join(blocks) + "\n}")


if __name__ == "__main__":
    _main(sys.argv[1])
