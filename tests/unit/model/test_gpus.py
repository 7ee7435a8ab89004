"""Which cards CUDA_VISIBLE_DEVICES selects, and which of them may be touched."""

import pytest

from tests.support.snapshots import A100, edit
from tfdoctor.collect.probes.live import gpus_to_touch
from tfdoctor.model.gpus import selected_gpus

VISIBLE = "CUDA_VISIBLE_DEVICES"
CARDS = (A100, edit(A100, index=1, uuid="GPU-bbbb"))


@pytest.mark.parametrize(
    ("selection", "indices"),
    [
        (None, [0, 1]),
        ("", []),
        ("-1", []),
        ("NoDevFiles", []),
        ("1, 0", [1, 0]),
        ("0,7,1", [0]),
        ("GPU-bb", [1]),
        ("MIG-1234", [0, 1]),
    ],
)
def test_cuda_visible_devices(selection, indices):
    variables = {} if selection is None else {VISIBLE: selection}
    assert [gpu.index for gpu in selected_gpus(CARDS, variables)] == indices


DISPLAY = edit(A100, name="Quadro K620", memory_mib=2001, compute_capability="5.0")
NEW_AND_SMALL = edit(A100, name="GeForce RTX 4060", memory_mib=8188, compute_capability="8.9")


@pytest.mark.parametrize(
    ("cards", "variables", "indices"),
    [
        ([DISPLAY, A100], {VISIBLE: "0"}, [1]),
        ([DISPLAY, A100], {VISIBLE: "1,0"}, [0, 1]),
        ([DISPLAY, A100], {VISIBLE: "0", "CUDA_DEVICE_ORDER": "PCI_BUS_ID"}, [0]),
        ([DISPLAY, A100, A100], {VISIBLE: "0"}, [1]),
        ([DISPLAY, A100, A100], {VISIBLE: "1"}, [0, 1, 2]),
        ([NEW_AND_SMALL, A100], {VISIBLE: "0"}, [0, 1]),
        ([NEW_AND_SMALL, A100], {VISIBLE: "2"}, []),
    ],
)
def test_numbers_count_the_fastest_card_first_and_a_doubt_leaves_all(cards, variables, indices):
    gpus = tuple(edit(card, index=index) for index, card in enumerate(cards))
    assert [gpu.index for gpu in selected_gpus(gpus, variables)] == indices


def test_leaving_a_card_alone_never_reveals_one_that_the_user_hid():
    cards = (edit(CARDS[0], held_exclusively=True), CARDS[1])
    assert gpus_to_touch(cards, {VISIBLE: "0"}) == []
    assert gpus_to_touch(cards, {VISIBLE: "1"}) is None
