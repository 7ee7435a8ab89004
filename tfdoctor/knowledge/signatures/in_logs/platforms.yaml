# The CPU and the operating system. log_signatures.py says what each key means.
signatures:
  - name: wrong-architecture
    rule: cpu.emulated
    phrases: [but wrong architecture, but is an incompatible architecture]
    details: ['\(have ''?(?P<have>\w+)''?, need ''?(?P<need>\w+)']
    title: Python and a library are built for different architectures
    meaning: On Apple silicon, an Intel Python under Rosetta and arm64 packages do not mix.
    notes: ["The library is for {have}, and this Python is for {need}."]
    culprits: [python]
    fix: Make a new environment from an arm64 Python. For such a one, this prints arm64.
    commands: ['{python} -c "import platform; print(platform.machine())"']
  - name: qemu
    rule: cpu.emulated
    phrases: ["qemu: uncaught target signal", "rosetta error: ", "bucket_limits_[i] > bucket_limits_"]
    pattern: >-
      qemu: uncaught target signal [46]\b|rosetta error: |Check failed: bucket_limits_\[i\] >
      bucket_limits_\[i - 1\] \(0 vs\. 10\)
    title: The program crashed under an emulator of another architecture
    meaning: >-
      That is how an x86-64 (amd64) image runs on Apple silicon. The emulator lacks AVX, or gets
      it wrong, and TensorFlow dies as it is imported.
    culprits: [python]
    fix: Use an arm64 image, such as python's own, and install TensorFlow into it with pip.
  - name: amd64-image
    rule: cpu.emulated
    severity: warning
    phrases: [does not match the detected host platform]
    pattern: platform \(linux/amd64\) does not match the detected host platform \(linux/arm64
    title: An x86-64 image is emulated on an arm64 machine, such as Apple silicon
    meaning: That is slow, and where the emulator lacks AVX, TensorFlow dies as it is imported.
    culprits: [python]
    fix: Use an arm64 image, such as python's own, and install TensorFlow into it with pip.
  - name: rosetta
    rule: cpu.emulated
    phrases:
      - was compiled to use
      - was built using AVX instructions
    pattern: >-
      (?:was compiled to use [\w.]+?|jaxlib was built using AVX) instructions
    when: [macos]
    title: An x86-64 TensorFlow runs on a Mac without AVX, most likely under Rosetta
    meaning: On Apple silicon, an Intel Python is emulated, and gets the Intel wheels.
    culprits: [python]
    fix: Make a new environment from an arm64 Python. For such a one, this prints arm64.
    commands: ['{python} -c "import platform; print(platform.machine())"']
    ambiguous: true
    confirmed_by: [cpu.missing-instructions]
  - name: mac-illegal-instruction
    rule: cpu.emulated
    phrases: [illegal hardware instruction, "Illegal instruction: 4"]
    pattern: 'illegal hardware instruction(?!\s*\(core dumped)|Illegal instruction: 4\b'
    title: Python died of an illegal instruction, most likely under Rosetta
    meaning: >-
      On Apple silicon, an x86-64 Python is emulated without AVX, which TensorFlow's Intel wheels
      use. An old Intel CPU that lacks AVX fails alike.
    culprits: [python]
    fix: Make a new environment from an arm64 Python. For such a one, this prints arm64.
    commands: ['{python} -c "import platform; print(platform.machine())"']
    ambiguous: true
    confirmed_by: [cpu.missing-instructions]
  - name: compiled-to-use
    phrases: [was compiled to use]
    pattern: was compiled to use (?P<name>[\w.]+?) instructions
    title: This CPU lacks {name}, which TensorFlow was compiled to use
    meaning: Old and low-end CPUs lack it, and virtual machines and emulators may hide it.
    culprits: [cpu]
    fix: >-
      In a virtual machine, pass the host's CPU type through. On Apple silicon, use an arm64
      Python or image. Otherwise use a newer machine, or a TensorFlow compiled for this one.
    follows: [cpu.emulated]
    confirmed_by: [cpu.emulated]
  - name: jaxlib-avx
    rule: cpu.missing-instructions
    phrases: [jaxlib was built using AVX instructions]
    title: This CPU lacks AVX, which jaxlib was compiled to use
    meaning: Virtual machines and emulators, such as Rosetta, may hide it. TensorFlow needs it too.
    culprits: [cpu]
    fix: On Apple silicon, use an arm64 Python. In a virtual machine, pass the host's CPU type through.
    follows: [cpu.emulated]
    confirmed_by: [cpu.emulated]
  - name: illegal-instruction
    rule: cpu.missing-instructions
    phrases:
      - Illegal instruction
      - illegal hardware instruction
      - SIGILL
      - with exit code -1073741795 (0xC000001D)
      - load failed with error code
      - with exit code 132
      - exited with code 132
      - trap invalid opcode
      - Instrucción ilegal
      - Instruction non permise
      - Istruzione non consentita
      - Ungültiger Maschinenbefehl
      - Instrução ilegal
    pattern: >-
      (?<!an\s)(?<!_)Illegal instruction(?! was encountered)|illegal hardware instruction|signal 4:
      SIGILL|Signals\.SIGILL|\(0xC000001D\)|code (?:-1073741795|3221225501)|exit(?:ed with)? code
      132\b|trap invalid opcode|Instru(?:cci.?n|.?.?o) ilegal|Instruction non permise|Istruzione
      non consentita|Ung.?ltiger Maschinenbefehl
    title: The process died of an illegal instruction, which this CPU lacks
    meaning: >-
      TensorFlow's x86-64 wheels need AVX. Old and low-end CPUs lack it, and virtual machines and
      emulators may hide it. Another compiled package can fail alike.
    culprits: [cpu]
    fix: >-
      In a virtual machine, pass the host's CPU type through. Otherwise use a newer machine, or a
      TensorFlow compiled for this one.
    unless: [mac-illegal-instruction]
    follows: [cpu.emulated]
    ambiguous: true
    confirmed_by: [cpu.emulated]

  - name: old-library
    phrases: [version `GLIBC, version `CXXABI, "libgcc_s.so.1: version `GCC"]
    title: "{name} is older than a package needs"
    culprits: ["{name}", "{library}"]
    fix: Load a newer GCC module, or use a conda environment or a container.
    lookup: old-library
  - name: old-glibc
    rule: platform.old-library
    phrases: [GLIBC_2' not found]
    pattern: (?P<symbol>GLIBC_[\d.]+)['`]? not found
    title: The system's C library is older than a package needs
    meaning: It lacks {symbol}.
    culprits: [libc]
    fix: Use a container or a newer system. Do not replace or side-load glibc.
  - name: old-libstdcxx
    rule: platform.old-library
    phrases: [GLIBCXX_3' not found, CXXABI_1' not found]
    pattern: (?P<symbol>(?:GLIBCXX|CXXABI)_[\d.]+)['`]? not found
    title: libstdc++ is older than a package needs
    meaning: The copy that the loader finds lacks {symbol}.
    culprits: [libstdc++]
    fix: Load a newer GCC module, or use a conda environment or a container.

  - name: windows-runtime
    rule: platform.windows-dll
    phrases: [Could not find the DLL(s), Could not find 'msvcp140]
    pattern: Could not find (?:the DLL\(s\) )?'(?P<dll>(?:msvcp|vcruntime)\w+\.dll)
    title: TensorFlow cannot load without {dll}
    meaning: That is part of Microsoft's Visual C++ runtime.
    culprits: ["{dll}"]
    fix: Install Microsoft's Visual C++ Redistributable. Take no DLL from a download site.
    commands: [winget install --exact --id Microsoft.VCRedist.2015+.x64]
  - name: windows-dll
    rule: platform.windows-dll
    phrases: [DLL load failed, Failed to load _pywrap]
    pattern: >-
      DLL load failed (?:while importing (?:_?pywrap|_ml_dtypes|_tf_stack|_errors_test)\w*|:|with
      error)|Failed to load _pywrap\w+\.dll
    title: "Windows refuses to load TensorFlow's DLL"
    meaning: >-
      Its message does not say why. The Visual C++ runtime is missing or old, another package
      loaded an old copy of it first, or the CPU lacks AVX.
    culprits: [vcredist]
    fix: Install Microsoft's Visual C++ Redistributable, and import TensorFlow first.
    commands: [winget install --exact --id Microsoft.VCRedist.2015+.x64]
    lookup: in-tensorflow
    ambiguous: true
    confirmed_by: [cpu.missing-instructions]
    follows: [cpu.missing-instructions]
  - name: windows-module
    rule: platform.windows-dll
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
  - name: long-path
    rule: platform.windows-long-paths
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
    fix: Use a shorter folder, or lift the limit as an administrator. Then install it again.
    commands:
      - reg add HKLM\SYSTEM\CurrentControlSet\Control\FileSystem /v LongPathsEnabled /t REG_DWORD /d 1 /f
  - name: static-tls
    rule: platform.static-tls
    phrases: [cannot allocate memory in static TLS block, load any more object with static TLS]
    title: A library was loaded too late to get its thread-local storage
    meaning: The loader keeps little room for that, and earlier ones took it. Memory is not short.
    culprits: [LD_PRELOAD]
    fix: Import the package that failed before TensorFlow, or name that library in LD_PRELOAD.
  - name: cannot-map
    rule: allocation.address-space
    phrases: [failed to map segment from shared object, cannot map zero-fill pages]
    title: A library could not be mapped into memory
    meaning: >-
      Most often `ulimit -v` caps the address space, as on many login nodes. Otherwise the
      environment lies on a file system that is mounted with noexec.
    culprits: [RLIMIT_AS]
    fix: Lift that limit, or run it in a job. Move an environment off a noexec file system.
    commands: [ulimit -v unlimited]
    ambiguous: true
