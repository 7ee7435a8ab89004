"""The pages of the manual, the commands in them, and the published schema."""

import json
import re

import jsonschema
import pytest

from tests.support.program import REPOSITORY

PAGES = [REPOSITORY / "README.md", *sorted((REPOSITORY / "docs").glob("*.md"))]
# Its commands change the repository, so they are not run.
CONTRIBUTING = REPOSITORY / "CONTRIBUTING.md"

SCHEMA = REPOSITORY / "docs" / "schema.json"


def blocks():
    for page in PAGES:
        for block in re.findall(r"```sh\n(.*?)```", page.read_text(), re.DOTALL):
            yield page.name, block.splitlines()


def lines(is_wanted):
    return [
        pytest.param(line, id=f"{page}: {line.partition('#')[0].strip()}")
        for page, block in blocks()
        for line in block
        if not line.startswith("#") and is_wanted(block, line)
    ]


def assert_fits_the_schema(document):
    validator = jsonschema.Draft202012Validator(json.loads(SCHEMA.read_text()))
    validator.validate(document)
    assert not validator.is_valid({**document, "schema_version": "one"})
