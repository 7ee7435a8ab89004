# schema.py says what each key means.
distributed.horovod-tensorflow:
  - name: horovod-version
    phrases: [Framework tensorflow installed with version]
    pattern: >-
      Framework tensorflow installed with version (?P<built>[\w.+-]+?) but found version
      (?P<tensorflow>\d+\.\d+\.\d+)
    title: Horovod was built for TensorFlow {built}, and this is {tensorflow}
    meaning: Its extension works only with the TensorFlow that it was compiled against.
    culprits: [horovod]
    lookup: horovod
  - name: horovod-not-built
    phrases: [horovod.tensorflow has not been built]
    title: Horovod was built without TensorFlow
    meaning: >-
      It was installed before TensorFlow, or from a cached wheel, or a source checkout in the
      current folder is imported in its place.
    culprits: [horovod]
    fix_note: Run from outside any checkout.
    lookup: horovod
  - name: horovod-symbol
    phrases: [undefined symbol, Symbol not found]
    pattern: >-
      horovod[/\\]tensorflow[/\\]mpi_lib[^\s:]{0,60}(?: \w{1,6}\))?: (?:undefined symbol|symbol not
      found): _+Z(?!N3MPI)
    title: Horovod was compiled against another TensorFlow
    meaning: Its extension calls a function that this TensorFlow does not have.
    culprits: [horovod]
    lookup: horovod
  - name: horovod-differs
    phrases: [HorovodVersionMismatchError, libtensorflow_framework.so]
    pattern: >-
      HorovodVersionMismatchError: Framework tensorflow|libtensorflow_framework\.so[.\d]*: cannot
      open shared object file
    when: [horovod-frame]
    title: Horovod was built for another TensorFlow
    meaning: Its extension works only with the TensorFlow that it was compiled against.
    culprits: [horovod]
    lookup: horovod

distributed.horovod-mpi:
  - name: horovod-mpi
    phrases: [cannot open shared object file]
    pattern: '(?P<library>libmpi\w*\.so[.\d]*): cannot open shared object file'
    title: The MPI library {library} is not found
    meaning: Horovod, or another extension, was linked to an MPI that is not loaded now.
    culprits: [horovod, "{library}"]
    commands: [module avail mpi]

distributed.nccl-over-tcp:
  - name: nccl-over-tcp
    phrases: [via NET/Socket]
    severity: info
    survivable: true
    title: NCCL sends the gradients between nodes over TCP
    meaning: >-
      That is normal on plain Ethernet. On nodes with InfiniBand it is a fall-back, and far slower.
    culprits: [nccl]
    confirmed_by: [fabric.nccl-without-infiniband, fabric.down]

distributed.nccl-failed:
  - name: no-nccl
    phrases: [registered to support Op 'Nccl, No registered 'NcclAllReduce, Op type not registered 'Nccl]
    title: This TensorFlow has no NCCL, which MirroredStrategy uses by default
    meaning: The builds for Windows and macOS, and those without CUDA, lack it.
    culprits: [nccl]
    fix: Use another all-reduce.
    code:
      - "strategy = tf.distribute.MirroredStrategy("
      - "    cross_device_ops=tf.distribute.HierarchicalCopyAllReduce())"
  - name: nccl-shared-memory
    phrases: [creating shared memory segment, NCCL WARN]
    pattern: >-
      Error while creating shared memory segment|NCCL WARN.{0,40}?(?:posix_fallocate failed|failed to
      extend /dev/shm)
    title: NCCL has too little shared memory
    meaning: Ranks on one node talk through /dev/shm, which a container keeps small.
    culprits: [nccl, /dev/shm]
    fix: Start the container with --shm-size=1g, or --ipc=host.
    confirmed_by: [allocation.shared-memory]
    commands: [df -h /dev/shm]
  - name: nccl-infiniband
    phrases: [NCCL WARN]
    pattern: NCCL WARN Call to ibv_(?:create|reg)_\w+? failed
    title: NCCL cannot set up InfiniBand
    meaning: The usual cause is a low limit on locked memory (memlock) in the job.
    culprits: [nccl, memlock]
    fix: Raise it in the job script. On a single node, NCCL_IB_DISABLE=1 also serves.
    commands: [ulimit -l unlimited]
  - name: nccl-network
    phrases: [NCCL WARN]
    pattern: NCCL WARN.{0,40}?(?:Connect to \S{1,60} failed|no socket interface found)
    title: NCCL cannot reach another rank
    meaning: It chose an interface that the other nodes do not share, or that rank has died.
    culprits: [nccl, NCCL_SOCKET_IFNAME]
    fix: Name the cluster's own interface in NCCL_SOCKET_IFNAME, and read the other rank's log.
    commands: [ip -brief address]
  - name: nccl-failed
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
    severity: warning
    phrases: [NCCL WARN]
    pattern: 'NCCL WARN (?!Failed to open libibverbs|NET/Plugin|Could not find real path|NET/IB : No device)\S.{0,100}'
    title: NCCL reports a problem
    meaning: Its first warning is the nearest to the cause.
    culprits: [nccl]
    fix: If the run hangs or fails, start from that line.
    follows: [distributed, gpu.driver-too-old, gpu.driver-mismatch, gpu.out-of-memory]
    variables: [NCCL_DEBUG=INFO]

distributed.shared-gpu:
  - name: nccl-shared-gpu
    phrases: ["Duplicate GPU detected : rank"]
    title: Two ranks use the same GPU, which NCCL refuses
    meaning: There are more ranks than cards on the node, or the ranks do not each choose their own.
    culprits: [nccl]
    fix: Start one rank for each GPU, and give each the card of its local rank.
    code: ['tf.config.set_visible_devices(tf.config.list_physical_devices("GPU")[local_rank], "GPU")']

distributed.stalled:
  - name: horovod-stall
    phrases: [are waiting for remainder of ranks, Stalled ranks]
    pattern: are waiting for remainder of ranks|Stalled ranks[:]
    details: ['Missing ranks: (?P<rank>\d+): \[']
    title: Some ranks wait in a collective that the others have not entered
    meaning: >-
      Those have fewer batches, take another path through the code, are far slower, or have died.
      The log does not show which.
    notes: ["Rank {rank} is missing."]
    culprits: [horovod]
    fix: >-
      Read the missing rank's own output, and give every rank the same number of steps. This ends a
      stalled job, in place of letting it hang.
    variables: [HOROVOD_STALL_SHUTDOWN_TIME_SECONDS=600]
    follows: [gpu.out-of-memory, allocation.out-of-memory, distributed.nccl-failed]
  - name: collective-timeout
    phrases:
      - Collective has timed out
      - Collective ops is aborted by
      - Barrier timed out
      - CreateSession still waiting for response from worker
      - This thread has been waiting for
    pattern: >-
      Collective has timed out|Collective ops is aborted by|Barrier timed out|CreateSession still
      waiting for response from worker|This thread has been waiting for.{0,200}?(?:may be stuck|deadlock)
    title: Some workers wait in a collective that the others have not entered
    meaning: Those have died, have not started, cannot be reached, or have fewer batches.
    culprits: [workers]
    fix: Read the other workers' output, and give every worker the same number of steps.
    code: ["model.fit(dataset.repeat(), steps_per_epoch=steps)"]
    follows: [gpu.out-of-memory, allocation.out-of-memory, distributed.nccl-failed]
