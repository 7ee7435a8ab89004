"""What `fix --create` and `plan FOLDER` both make of a project before any trial."""

import os
import re
from collections.abc import Sequence

from packaging.requirements import Requirement

from tfdoctor.base.errors import BadInput
from tfdoctor.diagnose.cure.recipe import Recipe
from tfdoctor.diagnose.revival.calendar import Calendar
from tfdoctor.diagnose.revival.dead_ends import PYTHON_2
from tfdoctor.diagnose.wheel_resolver import WheelResolver
from tfdoctor.model.checkout import Checkout
from tfdoctor.model.packages import normalised
from tfdoctor.model.resolving import NoSolution, Question, any_patch

_OF_TENSORFLOW = re.compile(
    r"tensorflow|keras|tf[-_]|tflearn|(?:dm-)?sonnet|tensorlayer|tensorpack"
)
_MOST_PACKAGES_ASKED_ABOUT = 40


def base_recipe(checkout: Checkout, wanted: Sequence[Requirement]) -> Recipe:
    ranges = {normalised(own.name): own.specifier for own in wanted}
    packaging = checkout.packaging
    # Its own package is installed by its instructions. Other folders are added only on a failure.
    is_linked = packaging is not None and not packaging.must_be_built
    links = frozenset(map(str, checkout.needed_homes if is_linked else ()))
    return Recipe(links=links).wanting(ranges)


def require_tensorflow(calendar: Calendar, base: Recipe) -> None:
    claims = calendar.claims
    asked = [*base.wanted, *(wish.name for wish in claims.wishes if not wish.is_constraint)]
    if any(map(_OF_TENSORFLOW.match, (*claims.imports, *asked))) or claims.of_tensorflow:
        return
    if any(_brings_tensorflow(name, calendar) for name in _first_of(asked)):
        return
    code = claims.checkout.code
    if code.python_2:
        raise BadInput(f"{code.python_2[0]} is code for Python 2. {PYTHON_2}.")
    for module in _first_of(claims.strangers):
        if _brings_tensorflow(module, calendar):
            raise BadInput(
                f"The code imports {module}, and the project does not say which package that is. "
                "The index has one of that name, which brings TensorFlow. If it is the right one, "
                f"name it: `--with {module}` for `fix`, or `{module}` for `plan`."
            )
    first = "".join(f" {own.what} could not be read: {own.why}." for own in code.unread[:1])
    raise BadInput(
        f"The code in {os.path.abspath(claims.checkout.root)} imports neither TensorFlow nor "
        f"Keras, and nothing that it asks for brings them.{first} If it does need one, name it: "
        "`--with tensorflow` for `fix`, or `tensorflow` for `plan`."
    )


def _first_of(names: Sequence[str]) -> list[str]:
    return list(dict.fromkeys(names))[:_MOST_PACKAGES_ASKED_ABOUT]


def _brings_tensorflow(package: str, calendar: Calendar) -> bool:
    day, python = calendar.claims.checkout.dates.last_change, any_patch(calendar.installed[0])
    try:
        brought = WheelResolver(calendar.resolver).resolve(Question([package], python, as_of=day))
    except NoSolution as error:
        brought = dict.fromkeys(re.findall(r"[\w-]+", str(error)), "")
    return "tensorflow" in brought or "keras" in brought
