"""Secrets and home folders are hidden in any text, and nothing else is."""

import shlex

import pytest

from tfdoctor.base.anonymity import without_names
from tfdoctor.base.privacy import scrub, scrub_command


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


@pytest.mark.parametrize(
    "form",
    [
        "curl -H 'Authorization: Bearer {}' example.org",
        "curl -u ada:{} example.org",
        "login hf_{}",
        "python t.py --password {}",
        "python t.py --hf-token={}",
        "python t.py --api_key 'two {}'",
        "python t.py --key {}",
        '{{"api_key":"{}"}}',
        "{{'accessToken': '{}'}}",
        "https://example.org/a?X-Amz-Signature={}",
        "https://ada:{}@example.org",
        "sshpass -p {} ssh n1",
        "env OPENAI_KEY={} python",
        "SECRET_KEY_BASE={}",
    ],
)
def test_a_secret_is_hidden_in_text_and_in_a_command(form):
    text = form.format("Zq7xZq7xZq7xZq7xZq7x")
    words = shlex.split(text) if "{{" not in form else [text]
    shown = [scrub(text), *scrub_command(words), *scrub_command(["sh", "-c", text])]
    assert "Zq7x" not in "".join(shown)
    assert scrub(scrub(text)) == scrub(text)


@pytest.mark.parametrize(
    "text",
    [
        "python t.py --tokenizer bert --max-tokens 512 --tokenizer-name=bert-base-uncased",
        "python t.py --pad-token PADDING --eos_token=ENDOFTEXT --sort-key val_loss --key label",
        "python t.py --token-file /run/token.txt --use-auth-token --epochs 3",
        "env TOKENIZERS_PARALLELISM=false MAX_TOKENS=100000 python hf_sequence_classification.py",
        "python sk-learn-experiment-with-trees.py --monkey bananas --passes 100000",
    ],
)
def test_ordinary_arguments_are_left_alone(text):
    assert scrub(text) == text
    assert list(scrub_command(text.split())) == text.split()
