# schema.py says what each key means.
platform.windows-no-gpu:
  - name: no-cuda-extra
    phrases: [nvidia-nccl-cu]
    pattern: >-
      (?:satisfies the requirement|No matching distribution found for|cuda\] [\w.]+ depends on)
      nvidia-nccl-cu\d+|nvidia-nccl-cu\d+\S{0,20} (?:has no wheels with a matching platform|@.{0,80}can't
      be installed)
    unless: [macos, index-unreachable]
    title: TensorFlow's CUDA extra cannot be installed on native Windows
    meaning: >-
      It needs NCCL, which has wheels for Linux alone, so macOS fails alike. The Python version
      is not the cause.
    culprits: [tensorflow]
    lookup: native-windows
  - name: cuda-extra-on-windows
    severity: warning
    phrases: ["tensorflow[and-cuda]"]
    when: [windows-wheel]
    title: TensorFlow's CUDA extra gives no GPU on native Windows
    meaning: The wheels for Windows are built without CUDA, whatever is installed beside them.
    culprits: [tensorflow]
    lookup: native-windows
  - name: windows-no-gpu
    severity: warning
    phrases: [GPU support is not available on native Windows]
    title: This TensorFlow cannot use a GPU on native Windows
    meaning: No driver, CUDA or cuDNN install changes that. Without an NVIDIA card it is harmless.
    culprits: [tensorflow]
    lookup: native-windows

platform.old-library:
  - name: old-library
    phrases: [version `GLIBC, version `CXXABI, "libgcc_s.so.1: version `GCC"]
    pattern: >-
      (?P<library>/[^:]{0,400}/(?P<name>libstdc\+\+|libgcc_s|libc|libm)\.so[.\d]*): version
      [`'‘](?P<symbol>[\w.]+)['’] not found
    title: "{name} is older than a package needs"
    meaning: "{library} lacks {symbol}."
    culprits: ["{name}", "{library}"]
    lookup: old-library
  - name: old-glibc
    phrases: [GLIBC_2' not found]
    pattern: (?P<symbol>GLIBC_[\d.]+)['`]? not found
    title: The system's C library is older than a package needs
    meaning: It lacks {symbol}.
    culprits: [libc]
    lookup: old-glibc
  - name: old-libstdcxx
    phrases: [GLIBCXX_3' not found, CXXABI_1' not found]
    pattern: (?P<symbol>(?:GLIBCXX|CXXABI)_[\d.]+)['`]? not found
    title: libstdc++ is older than a package needs
    meaning: The copy that the loader finds lacks {symbol}.
    culprits: [libstdc++]

platform.windows-dll:
  - name: windows-runtime
    phrases: [Could not find the DLL(s), Could not find 'msvcp140]
    pattern: Could not find (?:the DLL\(s\) )?'(?P<dll>(?:msvcp|vcruntime)\w+\.dll)
    title: TensorFlow cannot load without {dll}
    meaning: That is part of Microsoft's Visual C++ runtime.
    culprits: ["{dll}"]
    fix_note: Take no DLL from a download site.
  - name: windows-dll
    phrases: [DLL load failed, Failed to load _pywrap]
    pattern: >-
      DLL load failed (?:while importing (?:_?pywrap|_ml_dtypes|_tf_stack|_errors_test)\w*|:|with
      error)|Failed to load _pywrap\w+\.dll
    title: "Windows refuses to load TensorFlow's DLL"
    meaning: >-
      Its message does not say why. The Visual C++ runtime is missing or old, another package
      loaded an old copy of it first, or the CPU lacks AVX.
    culprits: [vcredist]
    fix_note: Import TensorFlow first.
    lookup: in-tensorflow
    follows: [cpu.missing-instructions]
    ambiguous: true
    confirmed_by: [cpu.missing-instructions]
  - name: windows-module
    phrases: [No module named '_pywrap_tensorflow, No module named 'tensorflow.python._pywrap_tensorflow]
    unless: [unix-python, windows-dll]
    title: TensorFlow's compiled library does not load
    meaning: >-
      On Windows, this follows "DLL load failed": the Visual C++ runtime is missing, or the CPU
      lacks AVX. A wheel for another Python, or a 32-bit Python, fails alike on any system.
    culprits: [vcredist]
    fix: Use a 64-bit Python, and on Windows install Microsoft's Visual C++ Redistributable.
    follows: [platform, cpu, gpu.library-missing, gpu.driver-library-missing]
    ambiguous: true
    confirmed_by: [cpu.missing-instructions, packages.damaged-files]
  - name: dll-refused
    pattern: DLL load failed|Failed to load \S+\.dll

platform.windows-long-paths:
  - name: long-path
    phrases:
      - No such file or directory
      - cannot find the path specified
      - Windows Long Path support
      - filename or extension is too long
      - "[WinError 206]"
      - warnings/enable-long-paths
    pattern: >-
      (?:No such file or directory|cannot find the path specified):
      ['"][A-Z]:\\(?:[^'"]{0,400}?tensorflow[^'"]{0,20}?[\\/]include[\\/]|(?=[^'"]{0,300}?packages\\+(?:tensor|keras|tf_))[^'"]{240})|Windows
      Long Path support|filename or extension is too long|\[WinError
      206\]|warnings/enable-long-paths
    title: A file's path is longer than Windows allows, so the install stopped halfway
    meaning: Without long paths, the limit is 260 characters, and TensorFlow's headers lie deep.
    culprits: [LongPathsEnabled]

platform.static-tls:
  - name: static-tls
    phrases: [cannot allocate memory in static TLS block, load any more object with static TLS]
    title: A library was loaded too late to get its thread-local storage
    meaning: The loader keeps little room for that, and earlier ones took it. Memory is not short.
    culprits: [LD_PRELOAD]
    fix: Import the package that failed before TensorFlow, or name that library in LD_PRELOAD.
