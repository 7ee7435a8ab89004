# What looks alarming and is not. None counts where it was raised as an exception.
# schema.py says what each key means.
log.harmless:
  - name: no-cuda-runtime
    phrases:
      - Could not load dynamic library
      - Ignore above cudart dlerror
      - Could not find cuda drivers on your machine
      - Error loading CUDA libraries. GPU will not be used
    pattern: >-
      Could not load dynamic library '(?P<library>(?:lib)?cudart[\w.]*)'|Ignore above cudart
      dlerror|Could not find cuda drivers on your machine|Error loading CUDA libraries
    unless: [library-named, library-unnamed, gpu-found, nvidia-smi]
    title: "Harmless without an NVIDIA GPU: the CUDA library cudart is not found"
    meaning: >-
      Every import looks for it, even on a machine with no GPU. It matters only if a GPU is then
      not listed, and `tfdoctor check` says why.
  - name: late-cuda-runtime
    phrases: [Could not find cuda drivers on your machine, Ignore above cudart dlerror]
    when: [gpu-in-use]
    title: "Harmless: the first look for the CUDA library cudart failed"
    meaning: The log shows that a GPU was set up all the same.
  - name: registered-twice
    phrases:
      - Attempting to register factory for plugin
      - Unable to register cuDNN factory
      - Unable to register cuFFT factory
      - Unable to register cuBLAS factory
      - computation placer already registered
    title: "Harmless: a factory or placer has already been registered"
    meaning: The wheel links that code twice, and the first copy serves. No setting is at fault.
  - name: numa
    phrases:
      - NUMA node read from SysFS had negative value
      - could not open file to read NUMA node
      - kernel may have been built without NUMA support
      - Could not identify NUMA node of
    title: "Harmless: the GPU has no NUMA node"
    meaning: Desktops, Macs and WSL2 name none, so node 0 is taken. It shows that a GPU was found.
  - name: tensorrt
    phrases: [Could not find TensorRT, Cannot dlopen some TensorRT libraries, dynamic library 'libnvinfer]
    title: "Harmless: TF-TRT does not find TensorRT"
    meaning: TensorRT is an optional converter for inference. Training and the GPU do not need it.
  - name: onednn
    phrases: [oneDNN custom operations are on]
    title: "Harmless: oneDNN is on"
    meaning: It makes CPU ops faster, and changes only their rounding. Leave it on.
  - name: absl
    phrases: ["All log messages before absl::InitializeLog"]
    title: "Harmless: log messages go to STDERR"
    meaning: The logging library says where its lines go, and no more.
  - name: cupti
    phrases:
      - dynamic library 'libcupti
      - dynamic library 'cupti
      - CUPTI_ERROR_INSUFFICIENT_PRIVILEGES
      - CUPTI could not be loaded
    title: "Harmless: the profiler cannot use CUPTI"
    meaning: Only a profile of the GPU needs that.
  - name: routine
    phrases:
      - Not creating XLA devices
      - None of the MLIR Optimization Passes are enabled
      - disabling MLIR crash reproducer
      - this does not guarantee that XLA will be used
      - Compiled cluster using XLA
      - Registers are spilled to local memory
      - Skipping the delay kernel
      - is not a recognized feature for this target
      - Failed to get CPU frequency
      - Ignoring Assert operator
      - Error in PredictCost() for the op
      - "layout failed: INVALID_ARGUMENT"
      - Trying algorithm eng
      - Very slow compile?
      - Constant folding an instruction is taking
      - TensorFloat-32 will be used
      - Plugin optimizer for device_type GPU is enabled
      - MLIR V1 optimization pass is not enabled
      - Delay kernel timed out
      - Created TensorFlow Lite XNNPACK delegate
      - Fallback to op-by-op mode
      - Omitted potentially buggy algorithm
      - and will run it as-is
      - This is benign and only means
      - "') for unknown op:"
    title: "Harmless: notes from TensorFlow's compilers"
    meaning: They say how the code is compiled or timed, and need no action.
  - name: no-ptxas-on-windows
    phrases:
      - is supported on Cuda non-Windows platforms only
      - Invoking ptxas not supported on Windows
    title: "Harmless: this TensorFlow never calls ptxas on Windows"
    meaning: The driver compiles in its place, and no install changes that.
  - name: input-pipeline
    phrases:
      - Local rendezvous recv item cancelled
      - Local rendezvous send item cancelled
      - "finalizing GeneratorDataset iterator: Cancelled"
      - Python interpreter state is not initialized
      - "AUTO sharding policy will apply DATA sharding"
    title: "Harmless: notes from the input pipeline"
    meaning: It chooses a sharding, or is stopped before its end, as after an epoch.
  - name: shuffle-buffer
    phrases: [Filling up shuffle buffer]
    unless: [slurm-oom, oom-kill, no-host-memory, killed]
    title: "Harmless: the input pipeline fills its shuffle buffer"
    meaning: That is done before each epoch's first step, and holds that many examples in memory.
  - name: deprecation
    phrases:
      - is deprecated and will be removed in a future version
      - is deprecated. Please use tf.
      - This file format is considered legacy
      - as a synonym of type is deprecated
      - Do not pass an `input_shape`/`input_dim` argument
      - has ended development and introduction of new features
      - "`np.object` will be defined as the corresponding NumPy scalar"
      - is a deprecated alias for the builtin
      - second argument of issubdtype from
    title: "Harmless: notices of deprecation"
    meaning: What they name still works in the installed releases.
  - name: numpy-size-warning
    phrases: ["RuntimeWarning: numpy.dtype size changed", "RuntimeWarning: numpy.ufunc size changed"]
    title: "Harmless: a warning that a NumPy type has changed its size"
    meaning: A type has grown, which compiled code tolerates. A real mismatch raises ValueError.
  - name: gpu-ready
    phrases: [Created device /job, Created TensorFlow device]
    pattern: Created (?:TensorFlow )?device \(?/\S{0,60}GPU
    unless: [late-cuda-runtime, gpu-nearly-full]
    title: "Harmless: TensorFlow has set up a GPU"
    meaning: Ops that have a kernel for it run there.
  - name: placeholder
    phrases: [this does not indicate an error and you can ignore this message]
    pattern: "you can ignore this message\\): INVALID_ARGUMENT: You must feed a value for placeholder"
    title: "Harmless: an executor aborts for want of a placeholder's value"
    meaning: The optimizer tries to fold a part of the graph, and leaves it as it is.
  - name: end-of-sequence
    phrases:
      - "OUT_OF_RANGE: End of sequence"
      - "Out of range: End of sequence"
      - Your input ran out of data
    title: "Harmless, unless epochs stop short: a dataset reached its end"
    meaning: >-
      "End of sequence" is how a loop learns that. It is a fault only if you set a steps_per_epoch
      that the data does not fill; then repeat() the dataset.
  - name: gencode-older
    phrases: [is exactly one major version older, Please avoid checked-in Protobuf gencode]
    title: "Harmless: protobuf's gencode is older than its runtime"
    meaning: protobuf supports that pairing, and warns only of its next major release.
  - name: exit-handler
    phrases: ["Exception ignored in: <function", "Exception ignored in: <bound method"]
    pattern: >-
      Exception ignored in: <(?:function|bound method) (?:AtomicFunction|_?EagerDefinedFunction\w*|_CheckpointRestoreCoordinatorDeleter|CapturableResource\w*|BaseSession|Pool)\.__del__
    title: "Harmless: an exception was ignored as Python shut down"
    meaning: An object was deleted after the module that it needs. The work had ended by then.
  - name: cancelled-autotuning
    phrases: ["Optimization loop failed: CANCELLED", "Optimization loop failed: Cancelled"]
    title: "Harmless: tf.data's tuning thread was cancelled"
    meaning: Its iterator was closed while it was at work. No data is lost.
  - name: no-cloud-token
    phrases: [All attempts to get a Google authentication]
    title: "Harmless: there is no login for Google Cloud"
    meaning: Only a private gs:// path needs one. TensorFlow Datasets asks for public ones.
