"""A policy and a site's matrix, as users write them."""

POLICY = """\
# Our nodes.
fail_on = "warning"

[require]
gpus = 1
instructions = ["avx2"]

[require.packages]
tensorflow = ">=2.15"

[[waivers]]
rule = "gpu.hidden"
reason = "On purpose"
expires = 2030-01-31
"""

SITE = """\
date: 2027-01-10
releases:
  - version: 2.30.0
    cudnn: 9.10
    wheels:
      linux-x86_64: {python: [3.10, 3.12]}
limits:
  - tensorflow: "==2.10.1+site"
    package: numpy
    versions: ">=2"
    why: We built it for NumPy 2.
    source: our build
"""
