# What a log shows besides. `when`, `unless` and diagnose/ use these by name.
clues:
  # A program failed here, for whatever reason.
  - name: traceback
    phrases: [Traceback (most recent call last)]
  - name: exception
    phrases: ["Error", "Exception"]
    pattern: '^\s*(?:\w+\.)*(?-i:[A-Z_]\w*Error|\w*Exception)(?::|$|\s\(see above)'
  - name: crash
    phrases:
      - Segmentation fault
      - (core dumped)
      - Abort
      - Error
      - Fatal Python error
      - Windows fatal exception
      - Failed
      - Check failure stack trace
      - terminate called
      - Failed to load the native TensorFlow runtime
      - Kernel crashed while executing
      - kernel appears to have died
      - Process finished with exit code
      - Exited with exit code
      - exited on signal
      - exited with non-zero status
      - BAD TERMINATION OF ONE OF YOUR
      - DUE TO TIME LIMIT
      - DUE TO NODE FAILURE
      - Could not install packages
      - No matching distribution found
      - F tensorflow/
      - F external/local_
    pattern: >-
      Segmentation fault|\(core dumped\)|(?:^|\d\s)(?-i:Aborted)(?:$|\s\s)|\bBus error|Abort trap|zsh:
      abort|Fatal Python error|Windows fatal exception|(?-i:Check failed):|Check failure stack|terminate called|Failed to
      load the native TensorFlow runtime|Kernel crashed while executing|kernel appears to have
      died|(?:Process finished|Exited) with exit code -?[1-9]|exited on signal|exited with non-zero
      status|BAD TERMINATION OF|DUE TO (?:TIME LIMIT|NODE FAILURE)|Could not install
      packages|No matching distribution found|(?-i:\bF)\s(?:tensorflow|external)/
  - name: complaint
    phrases: [Error, Fatal, Failed, E tensorflow/, E external/local_]
    pattern: >-
      (?-i:\b(?:ERROR|FATAL|CRITICAL)\b|^E\s(?:tensorflow|external)/|^E\d{4}\s)|\b(?:error|fatal):|\bfailed
      (?:to|with|at)\b
  - name: wrapper
    phrases:
      - Graph execution error
      - root error(s) found
      - "ImportError: Traceback"
      - "Error: in user code"
      - Exception encountered when calling
  - name: cancelled
    phrases: [DUE TO TIME LIMIT, DUE TO PREEMPTION, CANCELLED AT]
    pattern: DUE TO (?:TIME LIMIT|PREEMPTION)|CANCELLED AT

  # The machine.
  - name: windows
    phrases: [Lib\site-packages, ".dll", win_amd64.whl, AppData\Local\, AppData\Roaming]
    pattern: Lib\\+site-packages|\w\.dll\b|win_amd64\.whl|AppData\\
  - name: windows-wheel
    phrases: [win_amd64.whl]
  - name: unix-python
    phrases: [/site-packages/tensorflow, /dist-packages/tensorflow]
    pattern: /lib(?:64)?/python\d[\d.]*/(?:site|dist)-packages/tensorflow
  - name: macos
    phrases: [.dylib, /opt/homebrew/, /Users/, MacBook, Abort]
    pattern: '\.dylib|/opt/homebrew/|(?<![\w:])(?-i:/Users/)|MacBook|Abort trap: 6'
  - name: wsl
    phrases:
      - /usr/lib/wsl/lib
      - microsoft-standard-WSL
      - /mnt/c/Users/
      - /mnt/c/Program Files
      - /usr/lib/wsl/drivers
  - name: kernel-module
    phrases: [kernel reported version is]
    pattern: 'kernel reported version is: (?P<driver>\d+(?:\.\d+)+)'
  - name: no-device-file  # TensorFlow looks for it only where the kernel module is loaded.
    phrases: [no NVIDIA GPU device is present]
  - name: cuda-runtime-opened
    phrases: [Successfully opened dynamic library]
    pattern: Successfully opened dynamic library (?P<library>(?:lib)?cudart[\w.]*)
  - name: cuda-runtime-missing
    phrases: [Could not load dynamic library]
    pattern: Could not load dynamic library '(?P<library>(?:lib)?cudart[\w.]*)'
  - name: driver-is-sound
    phrases: [kernel version seems to match DSO]
  - name: gpu-found
    phrases: ["Found device 0 with properties", Created device /job, Created TensorFlow device]
    pattern: Found device \d+ with properties|Created (?:TensorFlow )?device \(?/\S{0,60}GPU
  - name: gpu-in-use
    phrases: [Adding visible gpu devices, Created device /job, Created TensorFlow device]
    pattern: Adding visible gpu devices|Created (?:TensorFlow )?device \(?/\S{0,60}GPU
  - name: card
    phrases: [compute capability, computeCapability]
    pattern: 'compute capability:? (?P<capability>\d+\.\d)'
  - name: ignoring-card
    phrases: [Ignoring visible gpu device, Ignoring gpu device]

  # The software.
  - name: tensorflow-version
    phrases: [TensorFlow version, Successfully installed]
    pattern: >-
      (?:^ TensorFlow version :?|Successfully installed.{0,2000}?\stensorflow-) (?P<tensorflow>2\.\d+\.\d+)
  - name: tfp-frame
    phrases: [tensorflow_probability]
  - name: horovod-frame
    phrases: [horovod/tensorflow/, HorovodVersionMismatchError]
  - name: layer-refused
    phrases: ["can be added to a Sequential model. Received"]
  - name: pip-nvcc-searched
    phrases: [platform/../../../nvidia/cuda_nvcc]
  - name: index-unreachable
    phrases: [after connection broken by, Could not fetch URL]
