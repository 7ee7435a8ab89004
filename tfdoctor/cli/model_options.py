"""The options that name the user's model."""

import os
import re

import click

from tfdoctor.cli.options import option_group
from tfdoctor.model.users_model import ModelSpec, file_and_function

_SIZE = click.IntRange(1, 1 << 24)
_SHAPE = re.compile(r"(?:(.+)=)?\s*[(\[]?((?:\s*[1-9]\d{0,7}\s*(?:[,x]|(?=[)\]]|$)))+)[)\]]?\s*")


def _shapes(texts: tuple[str, ...]) -> dict[str, tuple[int, ...]]:
    shapes = {}
    for text in texts:
        if (found := _SHAPE.fullmatch(text)) is None:
            raise click.UsageError(
                f"--input-shape {text!r} is not a shape such as 64,64,3 or tokens=128."
            )
        shapes[(found[1] or "").strip()] = tuple(map(int, re.findall(r"\d+", found[2])))
    return shapes


def _model(
    model_file: str | None,
    batch_size: int | None,
    input_shape: tuple[str, ...],
    integers_below: int | None,
    custom_objects: str | None,
    allow_code: bool,
) -> ModelSpec | None:
    if model_file is None:
        if batch_size or input_shape or integers_below or custom_objects or allow_code:
            raise click.UsageError(
                "--batch-size, --input-shape, --integers-below, --custom-objects and --allow-code "
                "describe a model. Name one with --model."
            )
        return None
    file, function = file_and_function(os.path.expanduser(model_file))
    shapes = _shapes(input_shape)
    return ModelSpec(file, function, batch_size, shapes, integers_below, custom_objects, allow_code)


model_options = option_group(
    "model",
    _model,
    click.option(
        "--model",
        "model_file",
        metavar="FILE[:FUNCTION]",
        help="Time your own model: a .keras or .h5 file, a SavedModel's folder, or a Python "
        "file's function that returns a Keras model, a step, or a log-probability and its state.",
    ),
    click.option(
        "--batch-size",
        type=_SIZE,
        metavar="N",
        help="The batch size, or the number of chains, that you use now. Default: 32, or 1 chain.",
    ),
    click.option(
        "--input-shape",
        multiple=True,
        metavar="[NAME=]SIZES",
        help="One example's shape where the model leaves it free, such as 64,64,3.",
    ),
    click.option(
        "--integers-below",
        type=_SIZE,
        metavar="N",
        help="Give it integer inputs below N. Default: their embedding's number of rows.",
    ),
    click.option(
        "--custom-objects",
        metavar="FILE.py",
        help="Import this for the model's own layers and losses.",
    ),
    click.option(
        "--allow-code",
        is_flag=True,
        help="Let the model's file run the code that it holds, as in a Lambda layer.",
    ),
)
