"""The rules that are right for each (model-labelled) family of ../shared/reports."""

RULES_OF = {
    "companion-undefined-symbol": {"packages.companion-mismatch"},
    "compute-capability-unsupported": {"gpu.compute-capability"},
    "cpu-lacks-instructions": {"cpu.missing-instructions"},
    "cuda-libraries-missing": {"gpu.library-missing", "gpu.cudnn-incomplete"},
    "cudnn-version-mismatch": {"gpu.cudnn-mismatch"},
    "device-placement": {"runtime.device-placement"},
    "driver-kernel-mismatch": {"gpu.driver-mismatch"},
    "driver-too-old": {"gpu.driver-too-old"},
    "duplicate-openmp-runtime": {"threads.two-openmp-runtimes"},
    "glibc-or-libstdcxx-too-old": {"platform.old-library"},
    "gpu-out-of-memory": {"gpu.out-of-memory"},
    "half-removed-install": {"packages.damaged-files", "packages.overlapping-tensorflows"},
    "horovod-build-mismatch": {"distributed.horovod-tensorflow"},
    "host-out-of-memory": {"allocation.out-of-memory"},
    "keras-3-versus-2": {
        "packages.keras-2-code",
        "packages.legacy-keras-missing",
        "packages.companion-needs",
    },
    "libdevice-not-found": {"gpu.xla-tools-missing"},
    "ml-dtypes-jax-clash": {"packages.outside-limit"},
    "native-windows-no-gpu": {"platform.windows-no-gpu"},
    "nccl-failure": {"distributed.nccl-failed"},
    "no-cuda-device": {"gpu.hidden"},
    "no-matching-distribution": {"packages.no-wheel"},
    "numpy-too-new": {"packages.numpy-abi"},
    "protobuf-mismatch": {"packages.protobuf-mismatch"},
    "ptxas-missing-or-old": {"gpu.xla-tools-missing"},
    "retracing": {"run.retracing"},
    "shadowing-file": {"python.shadowing-file"},
    "tensorflow-metal-mismatch": {"packages.companion-mismatch"},
    "tfp-version-mismatch": {"packages.companion-mismatch"},
    "thread-creation-failed": {"allocation.process-limit"},
    "windows-dll-load-failed": {"platform.windows-dll"},
    "windows-long-paths": {"platform.windows-long-paths"},
    "wsl2-gpu-access": {"gpu.driver-library-missing", "gpu.cuda-start-failed"},
    "x86-on-apple-silicon": {"cpu.emulated"},
}
# families.md says that its text cannot be diagnosed.
WITHOUT_ITS_CAUSE = "windows-2-12-empty-gpu-list"


def is_right(report, findings):
    """Families share rules, so the first finding must also use one of the report's keywords."""
    alarms = [finding for finding in findings if finding.severity.value != "info"]
    if report["harmless"]:
        return bool(findings) and not alarms
    if not alarms or alarms[0].rule not in RULES_OF[report["family"]]:
        return False
    first = alarms[0]
    words = " ".join([first.title, *first.evidence, *first.culprits, first.fix.summary]).lower()
    return any(keyword in words for keyword in report["keywords"])
