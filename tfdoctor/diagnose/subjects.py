"""What a problem can be about. A problem that accounts for another's subject is its cause."""

from enum import Enum, auto

from tfdoctor.model.facts import Record
from tfdoctor.model.program import ProgramStep
from tfdoctor.model.steps import Step
from tfdoctor.model.trace import Spot


class PackageNamed(Record, frozen=True):
    name: str


class CudaPart(Record, frozen=True):
    """A library file of CUDA's, or one of NVIDIA's packages from pip."""

    name: str


class Variable(Record, frozen=True):
    name: str


class Symptom(Enum):
    MISSING_INSTRUCTIONS = auto()
    CUDA_DOES_NOT_START = auto()
    NO_GPU_LISTED = auto()
    GPU_IDLE = auto()


Subject = Step | PackageNamed | CudaPart | Variable | Symptom | Spot | ProgramStep
