"""Home folders are hidden in any text."""

import pytest

from tfdoctor.base.privacy import without_names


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
