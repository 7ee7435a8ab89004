"""No secret in the environment reaches any output."""

import json
from pathlib import Path

from hypothesis import HealthCheck, Phase, given, settings
from hypothesis import strategies as st

from tests.support.program import doctor

LEAKY = (
    "import os, sys; print(dict(os.environ), file=sys.stderr); raise OSError(*os.environ.values())"
)
NAMES = ("HF_TOKEN", "TF_TOKEN_app_terraform_io", "AWS_SECRET_ACCESS_KEY", "WANDB_API_KEY")
NAMES += ("PGPASSWORD", "my_secret", "GOOGLE_CREDENTIALS")
FORMS = ("text", "json", "markdown", "junit", "github")
CORE = "Zq7x"


def test_a_variable_that_is_kept_loses_only_its_credential(patient):
    options = ("--quick", "--python", patient.python, "--via", "env API_KEY=hunter2a")
    outcome = doctor("snapshot", *options, XLA_FLAGS="--xla_dump_to=s3://me:hunter2e@bucket")
    assert "hunter2" not in outcome.stdout
    assert outcome.json["environment"]["variables"]["XLA_FLAGS"] == "--xla_dump_to=s3://***@bucket"


@settings(
    max_examples=6,
    phases=[Phase.generate],
    suppress_health_check=[HealthCheck.function_scoped_fixture],
)
@given(
    st.sampled_from(NAMES),
    st.text("aZ09+/=_-!$ '\"\\", min_size=2, max_size=12),
    st.sampled_from(FORMS),
)
def test_no_command_passes_on_a_secret_that_the_patient_prints(patient, name, part, form):
    if not (patient.site_packages / "tensorflow").exists():
        patient.add_tensorflow(LEAKY)
    secret, url = f"{CORE}{part}{CORE}", f"https://me:{CORE}@example.org"
    variables = {name: secret, "PIP_INDEX_URL": url, "XLA_FLAGS": f"--xla_dump_to={url}"}
    target, script = (
        ("--python", patient.python),
        (patient.python, "-c", "import tensorflow", secret),
    )
    Path("job.log").write_text(f"Traceback (most recent call last):\nOSError: {secret!r} {url}\n")
    commands = [
        ("check", *target),
        ("bench", "--quick", *target, "--html", "page.html"),
        ("plan", *target),
        ("explain", "job.log", *target),
        ("scale", "--workers", 1, *target),
        ("tune", "--yes", "--", *script),
        (
            "watch",
            "--output",
            "report",
            "--html",
            "page.html",
            "--",
            "sh",
            "-c",
            '"$@" >/dev/null 2>&1',
            "-",
            *script,
        ),
    ]
    for command, *rest in commands:
        outcome = doctor(command, "--format", form, *rest, **variables)
        assert outcome.code != 2, outcome.stderr  # A refused command line would prove nothing.
        written = [file.read_text() for file in map(Path, ("report", "page.html")) if file.exists()]
        assert CORE not in json.dumps([outcome.stdout, outcome.stderr, *written]), command
