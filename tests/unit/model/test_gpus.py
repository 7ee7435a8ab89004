"""Which cards CUDA_VISIBLE_DEVICES selects, and which of them may be touched."""

import pytest

from tests.support.snapshots import A100, edit
from tfdoctor.collect.probes.live import gpus_to_touch
from tfdoctor.model.gpus import selected_gpus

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
    assert [gpu.index for gpu in selected_gpus(CARDS, selection)] == indices


def test_leaving_a_card_alone_never_reveals_one_that_the_user_hid():
    cards = (edit(CARDS[0], held_exclusively=True), CARDS[1])
    assert gpus_to_touch(cards, "0") == []
    assert gpus_to_touch(cards, "1") is None
