"""The HTML pages of `bench` and `compare`."""

import re

from tests.support.pages import pages


def test_a_page_is_self_contained_with_the_advice_first():
    for page in pages():
        assert page.index("<h2>Advice") < page.index("<svg") < page.index("<h2>Figures")
        assert not re.search(r"<script|<link|src=|href=|url\(|\x1b", page)
