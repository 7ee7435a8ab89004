# Messages whose cause is known. `rule` is the rule that reports each; the first match wins.
# `meaning` and `versions` may use the pattern's named groups, and `versions` also {installed}.
#   package, versions: the message goes away when that package is in that range.
#   stale_caller: the code that raised it is what is out of date, so it is upgraded if it can be.
#   variable: the message goes away when that variable is unset.
#   name: by which a signature in in_logs/ takes all this over, to find the message in a log.
signatures:
  - rule: packages.numpy-abi
    name: numpy-1-binary
    pattern: >-
      numpy\.dtype size changed.*Expected 96|_ARRAY_API not found|compiled using NumPy 1\.x|numpy\.core\.\w+
      failed to import
    meaning: It was compiled for NumPy 1, and NumPy 2 has another binary interface.
    package: numpy
    versions: "<2"
    stale_caller: true
  - rule: packages.numpy-abi
    name: numpy-2-removal
    pattern: '`np\.(?P<name>\w+)` was removed in the NumPy (?P<release>\d+\.\d+) release'
    meaning: It uses np.{name}, which NumPy {release} removed.
    package: numpy
    versions: "<{release}"
    stale_caller: true
  - rule: packages.numpy-abi
    name: numpy-alias
    pattern: module 'numpy' has no attribute '(?P<name>object|bool|int|float|str|complex|typeDict)'
    meaning: It uses np.{name}, which NumPy 1.24 removed.
    package: numpy
    versions: "<1.24"
    stale_caller: true

  - rule: packages.protobuf-mismatch
    name: protobuf-old-code
    pattern: Descriptors cannot (not )?be created directly
    meaning: Its generated code is of an old kind that protobuf now refuses.
    package: protobuf
    versions: "<3.21"
    stale_caller: true
  - rule: packages.protobuf-mismatch
    name: protobuf-new-code
    pattern: Gencode/Runtime.*gencode (?P<generated>\d+\.\d+\.\d+)
    meaning: Its code was generated for protobuf {generated}, and refuses an older one.
    package: protobuf
    versions: ">={generated}"
  - rule: packages.protobuf-mismatch
    name: protobuf-runtime-version
    pattern: cannot import name 'runtime_version' from 'google\.protobuf'
    meaning: Its generated code uses a module that older protobuf releases lack.
    package: protobuf
    versions: ">=5.27"
  - rule: packages.protobuf-mismatch
    name: protobuf-builder
    pattern: cannot import name 'builder' from 'google\.protobuf\.internal'
    meaning: Its generated code uses a module that older protobuf releases lack.
    package: protobuf
    versions: ">=3.20"

  - rule: packages.outside-limit
    name: typing-extensions
    pattern: cannot import name '(?P<name>\w+)' from 'typing_extensions'
    meaning: It uses typing_extensions.{name}, which came in a later release.
    package: typing-extensions
    versions: ">{installed}"

  - rule: platform.old-library
    name: old-library
    pattern: >-
      (?P<library>/[^:]{0,400}/(?P<name>libstdc\+\+|libgcc_s|libc|libm)\.so[.\d]*): version
      [`'‘](?P<symbol>[\w.]+)['’] not found
    meaning: "{library} lacks {symbol}."

  - rule: packages.missing-dependency
    pattern: No module named '(?P<module>[\w.]+)'
    meaning: There is no module {module}.

  - rule: runtime.bad-variable
    name: protobuf-cpp
    pattern: cannot import name '_message' from 'google\.protobuf\.pyext'
    meaning: It asks for protobuf's C++ extension, which this protobuf does not have.
    variable: PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION
  - rule: runtime.bad-variable
    name: protobuf-implementation
    pattern: PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION .* is not supported
    meaning: protobuf refuses that value.
    variable: PROTOCOL_BUFFERS_PYTHON_IMPLEMENTATION
  - rule: runtime.bad-variable
    name: tf-xla-flags
    pattern: "Unknown flags? in TF_XLA_FLAGS: (?P<flags>.*)"
    meaning: This TensorFlow does not know {flags}, and ends the process for it.
    variable: TF_XLA_FLAGS
  - rule: runtime.bad-variable
    name: xla-flags
    pattern: "Unknown flags? in XLA_FLAGS: (?P<flags>.*)"
    meaning: This TensorFlow does not know {flags}, and ends the process for it.
    variable: XLA_FLAGS

  - rule: cpu.missing-instructions
    name: compiled-to-use
    pattern: was compiled to use (?P<name>[\w.]+) instructions, but these aren't available
    meaning: This build says that it was compiled to use {name}.
  - rule: cpu.rebuild-notice
    pattern: "(?:following (?:CPU )?instructions|not compiled to use)[^\\n]*AVX512"
    meaning: The CPU has instructions that the compiler's flags lack.
  - rule: platform.windows-dll
    pattern: DLL load failed|Failed to load \S+\.dll
    meaning: Windows refused to load one of TensorFlow's libraries.

  - rule: gpu.cudnn-mismatch
    name: cudnn-version
    pattern: >-
      Loaded runtime CuDNN library: (?P<loaded>\d+\.\d+)\S* but source was compiled with:
      (?P<built>\d+\.\d+)
    meaning: cuDNN {loaded} was loaded, and this TensorFlow was built with {built}.
  - rule: gpu.xla-tools-missing
    name: ptxas-card
    pattern: Value '(?P<card>sm_\w+)' is not defined for option 'gpu-name'
    meaning: The ptxas that it found does not know this card's {card}.

  - rule: allocation.address-space
    pattern: >-
      failed to map segment|cannot map zero-fill|MemoryError|bad_alloc|[Cc]annot allocate
      memory|[Mm]emory allocation (?:still )?failed|pthread_create|can't start new thread|out of memory
    meaning: Memory could not be reserved.
  - rule: allocation.process-limit
    pattern: "pthread_create\\S* failed|Thread creation failed|OMP: Error #34|can't start new thread"
    meaning: A thread could not be started.
  - rule: allocation.open-files
    name: open-files
    pattern: Too many open files
    meaning: A file could not be opened.
  - rule: threads.two-openmp-runtimes
    name: two-openmp
    pattern: "OMP: Error #15"
    meaning: A second OpenMP runtime found the first.
