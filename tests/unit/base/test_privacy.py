"""Credentials and home folders are hidden in any text."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tfdoctor.base.privacy import scrub, without_names


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("mv /gpfs/home/ada/a.py /home/ada/b.py", "mv ~/a.py ~/b.py"),
        ("PATH=/opt/root/bin:/mnt/c/Users/ada/bin:/root/bin", "PATH=/opt/root/bin:~/bin:~/bin"),
        ("file:///home/ada/a -I/home/ada/b", "file:///home/***/a -I/home/***/b"),
    ],
)
def test_a_home_folder_is_hidden_whole_or_loses_only_its_name(text, shown):
    assert without_names(text, None) == shown


@given(st.text("abc019:%@!", min_size=1), st.sampled_from(["", "see ", "url='"]))
def test_any_credential_in_a_url_is_hidden(credential, before):
    assert scrub(f"{before}https://{credential}@host/path") == f"{before}https://***@host/path"
