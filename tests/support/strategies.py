"""Hypothesis strategies that the tests of several parsers share."""

from hypothesis import strategies as st

TEXT = st.text(st.characters(exclude_categories=["Cs"], exclude_characters="\0"), max_size=12)
HOST = st.builds("n{}{}".format, st.integers(0, 99), st.sampled_from(["", "-ib", ".example.org"]))


def mixtures(*words):
    """Near misses, which reach further into a parser than random text does."""
    return st.lists(st.sampled_from(words) | TEXT, max_size=5).map("".join)


REQUIREMENTS = mixtures(
    *("tensorflow", "bayesflow", "gpus", "python", "driver", "avx"),
    *(">=", "==", "===", "=", "~=", "<", ",", "2.15", "1", ".*", "+a", "[x]", ";", "@", " "),
)
