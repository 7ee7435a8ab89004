"""What fires each rule about a site's own rules and modules."""

from tests.support.judging import gated, report_on
from tests.support.snapshots import HEALTHY
from tfdoctor.diagnose.site_modules import checked, unusable
from tfdoctor.model.policy import Policy
from tfdoctor.model.site import SiteRule

_LOCATION = HEALTHY.environment.tensorflow.location

# The rule: a function that gives the findings.
CASES = {
    "policy.bad-site-rule": lambda: gated(
        HEALTHY, policy=Policy(rules=(SiteRule(id="site.a", title="A"),))
    ),
    "module.unusable": lambda: unusable("TensorFlow/2", "It does not load", "No CUDA").findings,
    "module.without-tensorflow": lambda: (
        checked("TensorFlow/2", report_on(HEALTHY), _LOCATION).findings
    ),
}


def findings_of(case):
    return case()
