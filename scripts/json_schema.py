"""Prints the JSON Schema of every document: python scripts/json_schema.py > docs/schema.json"""

import json

import msgspec

from tfdoctor.model.cluster import ClusterReport
from tfdoctor.model.explanations import Explanation, RuleList
from tfdoctor.model.findings import Report
from tfdoctor.model.measurements import BenchResult, Comparison
from tfdoctor.model.plans import Plan, Repair
from tfdoctor.model.scaling import ScaleResult
from tfdoctor.model.site_modules import ModulesReport
from tfdoctor.model.snapshot import Snapshot
from tfdoctor.model.trace import Trace
from tfdoctor.model.tuning import TuneResult

documents = (
    Snapshot
    | Report
    | Plan
    | Repair
    | BenchResult
    | Comparison
    | ClusterReport
    | ModulesReport
    | ScaleResult
    | Trace
    | TuneResult
    | Explanation
    | RuleList
)
schema = {
    "$schema": "https://json-schema.org/draft/2020-12/schema",
    **msgspec.json.schema(documents),
}
definitions = ",\n".join(
    f"  {json.dumps(name)}: {json.dumps(one)}" for name, one in schema.pop("$defs").items()
)
print(f'{json.dumps(schema)[:-1]}, "$defs": {{\n{definitions}\n}}}}')
