"""The steps of a live check, each of which can fail."""

from tfdoctor.model.facts import Record

PRODUCT, CONVOLUTION, XLA = "product", "convolution", "XLA"  # The ops that are tried.
ELEMENT_WISE, TRAINING = "element-wise", "training"


class ImportOf(Record, frozen=True):
    module: str


class DeviceStart(Record, frozen=True):
    """TensorFlow lists its devices."""


class OpOn(Record, frozen=True):
    op: str
    device: str


Step = ImportOf | DeviceStart | OpOn
TENSORFLOW_IMPORT = ImportOf("tensorflow")
