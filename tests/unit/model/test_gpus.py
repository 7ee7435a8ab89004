"""Which cards CUDA_VISIBLE_DEVICES selects, and which of them may be touched."""

import pytest
from hypothesis import given
from hypothesis import strategies as st
from msgspec.structs import replace

from tests.support.snapshots import A100, HEALTHY, edit, with_card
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


@given(st.permutations(range(4)), st.integers(0, 4), st.sampled_from(["-1", "7", "x", ""]))
def test_cuda_visible_devices_counts_up_to_its_first_bad_entry(order, good, bad):
    (card,) = with_card(HEALTHY).machine.gpus
    gpus = tuple(replace(card, index=index) for index in range(4))
    selection = ",".join(map(str, [*order[:good], bad, *order[good:]]))
    assert [gpu.index for gpu in selected_gpus(gpus, selection)] == order[:good]
