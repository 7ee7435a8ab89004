"""What every saved JSON file has in common."""

from tfdoctor.model.facts import Record

SCHEMA_VERSION = 1


class Document(Record, frozen=True, kw_only=True, tag_field="kind"):
    """A subclass names its `kind` with `tag=`.

    A field added to a released document needs a default, so that stored files still open.
    Any other change needs a new SCHEMA_VERSION and a migration in `collect/saved_files.py`.
    """

    schema_version: int = SCHEMA_VERSION
