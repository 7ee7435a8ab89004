"""The HTML pages of `bench` and `compare`, with a name that must stay text."""

from msgspec.structs import replace

from tests.support.judging import compared
from tests.support.runs import advice_on, measured, result_of
from tests.support.snapshots import HEALTHY, edit
from tests.unit.diagnose.bench.cases import CHAINS, CROSSING, THREADS
from tfdoctor.report.pages import bench_page, comparison_page

HOSTILE = "<script>document.title='run'</script>\x1b"


def pages():
    rows = (*CROSSING, *CHAINS, THREADS, measured(100, mode="graph", workload="conv"))
    snapshot = edit(HEALTHY, machine__cpu__model=HOSTILE)
    result = result_of(*rows, snapshot=snapshot, findings=tuple(advice_on(*rows)))
    slower = replace(
        result, measurements=(measured(2, "CPU:0", "graph", 64, workload="matmul"), *rows[1:])
    )
    comparison = compared(result, slower, names=(HOSTILE, "b.json"))
    return bench_page(result), comparison_page(comparison)
