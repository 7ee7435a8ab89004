"""The functions that the worker can be asked to run, such as `jobs.live.run_op`.

mypy sees the real functions, and so checks each job's name and arguments. When the doctor runs,
a job is only its name, "live.run_op": importing these modules would slow its start, and would
need ctypes, which some Pythons lack.
"""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from tfdoctor.in_target.worker import cpuid as cpuid
    from tfdoctor.in_target.worker import cuda_files as cuda_files
    from tfdoctor.in_target.worker import cuda_loading as cuda_loading
    from tfdoctor.in_target.worker import dependents as dependents
    from tfdoctor.in_target.worker import horovod as horovod
    from tfdoctor.in_target.worker import installation as installation
    from tfdoctor.in_target.worker import interpreter as interpreter
    from tfdoctor.in_target.worker import live as live
    from tfdoctor.in_target.worker import model_timing as model_timing
    from tfdoctor.in_target.worker import nvml as nvml
    from tfdoctor.in_target.worker import ownership as ownership
    from tfdoctor.in_target.worker import packages as packages
    from tfdoctor.in_target.worker import runtime as runtime
    from tfdoctor.in_target.worker import server as server
    from tfdoctor.in_target.worker import storage as storage
    from tfdoctor.in_target.worker import surroundings as surroundings
    from tfdoctor.in_target.worker import system as system
    from tfdoctor.in_target.worker import timing as timing
    from tfdoctor.in_target.worker import training as training
    from tfdoctor.in_target.worker import windows as windows
else:

    class _Module:
        def __init__(self, name):
            self._name = name

        def __getattr__(self, function):
            return f"{self._name}.{function}"

    def __getattr__(module):
        if module.startswith("_"):
            raise AttributeError(module)
        return _Module(module)
