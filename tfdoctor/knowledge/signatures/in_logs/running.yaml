# Memory, threads, placement and ranks. log_signatures.py says what each key means.
signatures:
  - name: slurm-oom
    rule: allocation.out-of-memory
    phrases:
      - oom-kill event
      - Exceeded job memory limit
      - Exceeded step memory limit
      - ": Out Of Memory"
      - cgroup out-of-memory handler
      - step tasks have been OOM Killed
      - exceeded memory limit
    pattern: >-
      oom[-_]kill event|Exceeded (?:job|step) memory limit|tasks? [\d,-]+: Out Of Memory|cgroup
      out-of-memory handler|step tasks have been OOM Killed|exceeded memory limit \(\d
    title: Slurm killed the job for using more host memory than it was granted
    meaning: GPU memory is not involved. If it dies later when it is given more, it has a leak.
    culprits: [memory]
    fix: Ask for more with --mem, or hold less data in memory.
    confirmed_by: [allocation.memory-limit]
  - name: oom-kill
    rule: allocation.out-of-memory
    phrases:
      - "Out of memory: Kill"
      - oom-kill:constraint
      - OOMKilled
      - TERM_MEMLIMIT
      - crashed after using all available RAM
      - "PBS: job killed: mem"
      - "PBS: job killed: vmem"
      - invoked oom-killer
      - due to the node running low on memory
      - tried to allocate more memory than is available
    pattern: >-
      Out of memory: Kill|oom-kill:constraint|(?:Reason|Status)"?:
      "?OOMKilled|\s\sOOMKilled\s\s|OOMKilled"?: true|TERM_MEMLIMIT|crashed after using all
      available RAM|PBS: job killed: v?mem|invoked oom-killer|due to the node running low on
      memory|tried to allocate more memory than is available
    title: The process was killed for using more host memory than it may
    meaning: It reached the memory limit of its job or container, or the machine's.
    culprits: [memory]
    fix: Raise that limit, or hold less data in memory.
    confirmed_by: [allocation.memory-limit, allocation.swapping]
  - name: host-tensor
    rule: allocation.out-of-memory
    phrases:
      - OOM when allocating
      - cpu) ran out of memory trying
    pattern: >-
      OOM when allocating.{0,200}?(?:device:CPU:\d|by allocator (?:mkl)?cpu)|Allocator
      \((?:mkl)?cpu\) ran out of memory trying to allocate
      [\d.]+\w+ \(rounded
    details: ['with shape (?P<shape>\[[\d,]+\])']
    title: A tensor does not fit in host memory
    meaning: It was to lie on the CPU, so GPU memory is not involved.
    notes: ["Its shape is {shape}."]
    culprits: [memory]
    fix: Make that tensor or the batch smaller, or use more memory.
    confirmed_by: [allocation.memory-limit, allocation.address-space]
  - name: no-host-memory
    rule: allocation.out-of-memory
    phrases:
      - Error
      - std::bad_alloc
      - Cannot allocate memory
      - iB for an array with shape
    pattern: >-
      (?:^|:\s)(?:[\w.]{1,60}\.)?(?:_Array)?MemoryError(?::|$)|std::bad_alloc|OSError:.{0,12}
      Cannot allocate memory|Unable to allocate [\d.]+ [KMGTP]iB for an array
    title: The process could not get the host memory that it asked for
    meaning: It asked for more than the machine has, or than a memory limit such as `ulimit -v` allows.
    culprits: [memory]
    fix: Hold less data in memory, or raise the limit.
    ambiguous: true
    confirmed_by: [allocation.memory-limit, allocation.address-space]
  - name: pinned-memory
    rule: allocation.out-of-memory
    severity: warning
    phrases: [could not allocate pinned host memory, "bytes on host: CUDA_ERROR_OUT_OF_MEMORY"]
    title: TensorFlow could not pin as much host memory as it asked for
    meaning: It uses that to copy to the GPU, and tries again with less. GPU memory is not short.
    culprits: [memory]
    fix: Feed the data in smaller pieces.
  - name: killed
    rule: allocation.out-of-memory
    phrases:
      - Killed
      - SIGKILL
      - with exit code 137
      - exited with code 137
      - Getötet
      - Processus arrêté
    pattern: >-
      (?:^|[\d\]]|step|memory\.) (?-i:Killed)(?:: 9)?[`*.]{0,3}$|\d Killed\s\s|(?:line \d+:|\[\d\]
      \+?) \d+ Killed|zsh: killed|signal 9 \(Killed\)|signal 9: SIGKILL|Signals\.SIGKILL|task \d+:
      Killed|exit(?:ed with)? code 137\b|^(?:Get.?tet|Processus arr.?t.?|Terminado \(killed\))$
    unless: [cancelled]
    title: The process was killed from outside, most often for lack of host memory
    meaning: The kernel does that at a memory limit. A person or a scheduler can do the same.
    culprits: [memory]
    fix: The kernel's log, or `sacct` for a job, says which. Then hold less data, or use more memory.
    lookup: killed
    follows: [allocation.out-of-memory]
    confirmed_by: [allocation.memory-limit, allocation.swapping]

  - name: threads-forbidden
    rule: allocation.process-limit
    phrases: [Operation not permitted, creation via pthread_create]
    pattern: >-
      (?:pthread_create|Thread creation failed).{0,40}?Operation not permitted|\(1 vs\. 0\) Thread
      .{0,80}?creation via pthread_create|std::system_error' what\(\): Operation not permitted
    title: The container forbids this process to start threads
    meaning: An old Docker's seccomp filter refuses the call that a newer glibc uses for it.
    culprits: [seccomp]
    fix: Upgrade Docker and libseccomp, or use an image with an older system.
  - name: thread-creation
    rule: allocation.process-limit
    phrases:
      - creation via pthread_create
      - "Error #34: System unable to allocate"
      - Thread creation failed
      - pthread_create failed
      - can't start new thread
      - pthread_create() is 11
      - "what(): Resource temporarily unavailable"
      - pthread_create() failed
      - "Check failed: ret == 0 (11 vs. 0)"
      - "blas_thread_init: RLIMIT_NPROC"
      - "System error #11: Resource temporarily unavailable"
      - "fork: retry: Resource temporarily unavailable"
      - thread constructor failed
    title: The system refuses to start threads for this process
    meaning: >-
      It has reached a thread limit (`ulimit -u`, or its container's) or a memory limit. Thread
      pools are sized for the whole node, in every process.
    culprits: [threads]
    fix: Raise the limit, or cap the pools; set these to the CPUs that each process may use.
    variables:
      - OMP_NUM_THREADS=1
      - OPENBLAS_NUM_THREADS=1
      - TF_NUM_INTRAOP_THREADS=1
      - TF_NUM_INTEROP_THREADS=1
    ambiguous: true
    confirmed_by: [allocation.address-space, threads.oversubscribed]
  - name: openblas-threads
    rule: allocation.process-limit
    phrases: [you tried to start too many threads, you tried to allocate too many memory regions]
    title: OpenBLAS stops the process, since too many threads call it
    meaning: Its thread limit is fixed when it is built, and pools are sized for the whole node.
    culprits: [threads]
    fix: Cap the pools; set these to the CPUs that each process may use.
    variables: [OMP_NUM_THREADS=1, OPENBLAS_NUM_THREADS=1]
  - name: two-openmp
    phrases:
      - "Error #15: Initializing"
      - multiple copies of the OpenMP runtime
      - already initialized
    pattern: >-
      OMP: Error #15|multiple copies of the OpenMP runtime|found lib\w?omp\S{1,12} already
      initialized
    title: Two OpenMP runtimes are loaded in one process
    meaning: pip's wheels beside conda's packages are the usual cause.
    culprits: [openmp]
    fix: >-
      Install NumPy, TensorFlow and the like from one source: all pip, or all conda.
      KMP_DUPLICATE_LIB_OK only hides the clash, and risks wrong results.
  - name: open-files
    phrases: [Too many open files]
    title: The process has reached its limit on open files
    culprits: [open-files]
    fix: Raise the limit to the most that is allowed, or read fewer shards at a time.
    commands: ['ulimit -n "$(ulimit -Hn)"']
  - name: tf-xla-flags
    phrases: [flags in TF_XLA_FLAGS, Unknown flag in TF_XLA_FLAGS]
    pattern: 'Unknown flags? in TF_XLA_FLAGS: (?P<flags>--?\w+)'
    title: TF_XLA_FLAGS stops TensorFlow
    fix: Unset it.
  - name: xla-flags
    phrases: [Unknown flags in XLA_FLAGS, Unknown flag in XLA_FLAGS]
    pattern: 'Unknown flags? in XLA_FLAGS: (?P<flags>--?\w+)'
    title: XLA_FLAGS stops TensorFlow
    fix: Unset it.

  - name: no-nccl
    rule: distributed.nccl-failed
    phrases: [registered to support Op 'Nccl, No registered 'NcclAllReduce, Op type not registered 'Nccl]
    title: This TensorFlow has no NCCL, which MirroredStrategy uses by default
    meaning: The builds for Windows and macOS, and those without CUDA, lack it.
    culprits: [nccl]
    fix: Use another all-reduce.
    code:
      - "strategy = tf.distribute.MirroredStrategy("
      - "    cross_device_ops=tf.distribute.HierarchicalCopyAllReduce())"
  - name: nccl-shared-memory
    rule: distributed.nccl-failed
    phrases: [creating shared memory segment, NCCL WARN]
    pattern: >-
      Error while creating shared memory segment|NCCL WARN.{0,40}?(?:posix_fallocate failed|failed to
      extend /dev/shm)
    title: NCCL has too little shared memory
    meaning: Ranks on one node talk through /dev/shm, which a container keeps small.
    culprits: [nccl, /dev/shm]
    fix: Start the container with --shm-size=1g, or --ipc=host.
    confirmed_by: [allocation.shared-memory]
  - name: nccl-infiniband
    rule: distributed.nccl-failed
    phrases: [NCCL WARN]
    pattern: NCCL WARN Call to ibv_(?:create|reg)_\w+? failed
    title: NCCL cannot set up InfiniBand
    meaning: The usual cause is a low limit on locked memory (memlock) in the job.
    culprits: [nccl, memlock]
    fix: Raise it in the job script. On a single node, NCCL_IB_DISABLE=1 also serves.
    commands: [ulimit -l unlimited]
  - name: nccl-network
    rule: distributed.nccl-failed
    phrases: [NCCL WARN]
    pattern: NCCL WARN.{0,40}?(?:Connect to \S{1,60} failed|no socket interface found)
    title: NCCL cannot reach another rank
    meaning: It chose an interface that the other nodes do not share, or that rank has died.
    culprits: [nccl, NCCL_SOCKET_IFNAME]
    fix: Name the cluster's own interface in NCCL_SOCKET_IFNAME, and read the other rank's log.
  - name: nccl-shared-gpu
    rule: distributed.shared-gpu
    phrases: ["Duplicate GPU detected : rank"]
    title: Two ranks use the same GPU, which NCCL refuses
    meaning: There are more ranks than cards on the node, or the ranks do not each choose their own.
    culprits: [nccl]
    fix: Start one rank for each GPU, and give each the card of its local rank.
  - name: nccl-failed
    rule: distributed.nccl-failed
    phrases:
      - ncclCommInitRank failed
      - ncclCommInitAll failed
      - ncclAllReduce failed
      - "NCCL: unhandled cuda error"
      - "NCCL: unhandled system error"
      - "NCCL: internal error"
      - "NCCL: invalid usage"
      - Error invoking NCCL
      - NCCL operation nccl
      - ncclSystemError
      - ncclUnhandledCudaError
      - ncclInternalError
      - ncclInvalidUsage
      - ncclRemoteError
      - ncclAllGather failed
      - ncclBcast failed
      - ncclGetUniqueId failed
      - "NCCL: remote process exited"
      - "NCCL: invalid argument"
      - Unable to load NCCL library
    title: NCCL failed, so the GPUs cannot exchange data
    meaning: The usual causes are shared memory, the network interface and the locked-memory limit.
    culprits: [nccl]
    fix: Run it again with this, and explain that log. Its first NCCL WARN names the cause.
    variables: [NCCL_DEBUG=INFO]
    follows:
      - distributed.nccl-failed
      - distributed.shared-gpu
      - gpu.driver-too-old
      - gpu.driver-mismatch
      - gpu.out-of-memory
    confirmed_by: [allocation.shared-memory, distributed.shared-gpu]
  - name: nccl-warning
    rule: distributed.nccl-failed
    severity: warning
    phrases: [NCCL WARN]
    pattern: 'NCCL WARN (?!Failed to open libibverbs|NET/Plugin|Could not find real path|NET/IB : No device)\S.{0,100}'
    title: NCCL reports a problem
    meaning: Its first warning is the nearest to the cause.
    culprits: [nccl]
    fix: If the run hangs or fails, start from that line.
    follows: [distributed, gpu.driver-too-old, gpu.driver-mismatch, gpu.out-of-memory]

  - name: gpu-wanted
    rule: runtime.device-placement
    phrases: [but available devices are, all available devices, Could not satisfy device specification]
    pattern: >-
      assigned to \S{0,60}?GPU:\d+ but available devices are \[(?:(?!device:GPU|/gpu:)[^\]])*\]|Could not satisfy
      device specification '\S{0,60}?GPU:\d+'.{0,80}?All available devices \[(?:(?!device:GPU)[^\]])*\]
    title: The code pins ops to a GPU with tf.device, and TensorFlow lists none
    meaning: The placement cannot be met, since the process has no GPU.
    culprits: [tf.device]
    fix: Find out why there is no GPU, or allow the ops to run on the CPU.
    code: [tf.config.set_soft_device_placement(True)]
    follows:
      - gpu.driver-mismatch
      - gpu.driver-too-old
      - gpu.driver-library-missing
      - gpu.kernel-module-missing
      - gpu.cuda-start-failed
      - gpu.hidden
      - gpu.library-missing
      - platform.windows-no-gpu
    ambiguous: true
    confirmed_by:
      - gpu.library-missing
      - gpu.hidden
      - gpu.cpu-only-build
      - gpu.unused
      - platform.windows-no-gpu
  - name: no-gpu-kernel
    rule: runtime.device-placement
    phrases: [OpKernel for 'GPU' devices, OpKernel for GPU devices]
    pattern: No registered '(?P<op>\w+)' OpKernel for '?GPU'? devices
    title: The op {op} has no GPU kernel here
    meaning: It has none for these types, or the GPU's plug-in lacks it, so its placement fails.
    culprits: ["{op}"]
    fix: Run that part under tf.device("CPU"), or allow soft placement.
    code: [tf.config.set_soft_device_placement(True)]
  - name: cannot-place
    rule: runtime.device-placement
    phrases:
      - Cannot assign a device
      - Could not satisfy explicit device specification
      - Could not satisfy device specification
      - Cannot colocate nodes
      - no supported kernel for GPU devices is available
      - Make sure the device specification refers to a valid device
    unless: [gpu-wanted]
    title: An op cannot be placed on the device that it is pinned to
    meaning: It, or one that is colocated with it, has no kernel there, or that device does not exist.
    culprits: [tf.device]
    fix: Drop the tf.device around it, or allow soft placement.
    code: [tf.config.set_soft_device_placement(True)]
  - name: device-unknown
    rule: runtime.device-placement
    phrases: [unknown device]
    pattern: (?P<device>[CG]PU:\d+) unknown device
    title: The code asks for {device} with tf.device, and TensorFlow has no such device
    meaning: The placement cannot be met. Devices are counted from 0, among the visible ones.
    culprits: [tf.device]
    fix: Name a device that tf.config.list_logical_devices() lists, or allow soft placement.
    code: [tf.config.set_soft_device_placement(True)]
    follows: [gpu]
    ambiguous: true
  - name: no-xla-kernel
    rule: runtime.device-placement
    phrases: [OpKernel for XLA_GPU_JIT devices, OpKernel for XLA_CPU_JIT devices]
    pattern: No registered '(?P<op>\w+)' OpKernel for XLA_[CG]PU_JIT devices
    title: The op {op} has no kernel for XLA
    meaning: It lies in a function that XLA compiles, as Keras 3 has it do by default on a GPU.
    culprits: ["{op}"]
    fix: Pass jit_compile=False, or move that op out of the compiled function.
  - name: cudnn-op-on-cpu
    rule: runtime.device-placement
    phrases: [registered to support Op 'CudnnRNN]
    title: A layer asks for a cuDNN op, which only an NVIDIA GPU has a kernel for
    meaning: TensorFlow lists no such GPU, so the op's placement fails.
    culprits: [CudnnRNN]
    fix: Find out why there is no GPU, or use the plain LSTM or GRU layer.
    follows:
      - gpu.driver-mismatch
      - gpu.driver-too-old
      - gpu.driver-library-missing
      - gpu.kernel-module-missing
      - gpu.cuda-start-failed
      - gpu.hidden
      - gpu.library-missing
      - platform.windows-no-gpu
    ambiguous: true
  - name: channels-first-on-cpu
    rule: runtime.device-placement
    phrases:
      - only supports NHWC on device type CPU
      - only supports the NHWC tensor format on the CPU
      - Generic conv implementation only supports NHWC
      - Conv2DCustomBackpropInputOp only supports NHWC
      - Conv2DCustomBackpropFilterOp only supports NHWC
    title: A layer with its channels first runs on the CPU, which has no kernel for that
    meaning: Such code was written for a GPU. The other usual cause is channels_first in keras.json.
    culprits: [data_format]
    fix: Use data_format="channels_last", or find out why it does not run on a GPU.
    follows: [gpu]
    ambiguous: true
  - name: first-of-no-gpus
    rule: runtime.device-placement
    phrases: [list index out of range]
    pattern: "IndexError: list index out of range"
    lookup: indexes-gpus
    title: The code takes a GPU from the list, and TensorFlow lists none, or too few
    meaning: The line that failed picks one by its number.
    culprits: [gpu]
    fix: Find out why the GPU is not listed, or loop over the list in place of indexing it.
    follows: [gpu, platform.windows-no-gpu]
    ambiguous: true
    confirmed_by: [gpu.library-missing, gpu.hidden, gpu.cpu-only-build, gpu.unused]
  - name: no-kernel
    rule: runtime.device-placement
    phrases: [No OpKernel was registered to support Op]
    pattern: No OpKernel was registered to support Op '(?P<op>\w+)'
    unless: [no-nccl, cudnn-op-on-cpu]
    title: The op {op} has no kernel on any device here
    meaning: It has one only for a GPU that TensorFlow does not list, or only for other types.
    culprits: ["{op}"]
    fix: Compare the registered devices and kernels in the message. Cast the input, or use a GPU.
    follows: [gpu]
    ambiguous: true

  - name: keras-retracing
    rule: run.retracing
    severity: warning
    phrases: [out of the last calls to]
    pattern: 'out of the last \d+ calls to <function \w+\.make_(?:predict|test|train)_function'
    title: Keras traces its model again and again
    meaning: >-
      Retracing is slow. Models are made or loaded in a loop, or one gets inputs of changing
      shapes. A few traces at the start, or one for each model of a search, cost little.
    culprits: [keras]
    fix: Make or load the model once, and pad inputs to one shape. For a few, call `model(x)`.
  - name: retracing
    rule: run.retracing
    severity: warning
    phrases: [triggered tf.function retracing, out of the last calls to, Tracing is expensive and the excessive]
    pattern: >-
      triggered tf\.function retracing|\d out of the last \d+ calls to <|Tracing is expensive and
      the excessive
    details:
      - 'calls to <function (?P<function>[\w.<>]+?) at 0x'
      - '(?P<traces>\d{1,9}) out of the last (?P<calls>\d+) calls'
    title: A tf.function is traced again and again
    meaning: >-
      Retracing is slow. The function or its model is made anew in a loop, or it gets changing
      shapes or Python values. A few traces at the start cost little.
    notes: ["{function} was traced in {traces} of its last {calls} calls."]
    culprits: ["{function}"]
    fix: Make it once, outside any loop. Pass tensors, and give it an input_signature.
