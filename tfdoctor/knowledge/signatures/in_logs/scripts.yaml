# What a script asks for, and the install lacks. log_signatures.py says what each key means.
signatures:
  - name: tensorflow-1-name
    rule: packages.tensorflow-1-code
    phrases: [module 'tensorflow]
    pattern: >-
      module 'tensorflow(?:(?:_core)?\._api\.v2\.(?:train|nn|summary))?' has no attribute
      '(?P<name>(?:Interactive)?Session|ConfigProto|GPUOptions|GraphDef|GraphKeys|placeholder\w*|(?:get|reset)_default_graph|get_variable|variable_scope|get_collection|(?:global|trainable)_variables\w*|initialize_all_variables|set_random_seed|(?:random|truncated)_(?:normal|uniform)|(?:dis|en)able_eager_execution|app|flags|gfile|logging|layers|log|to_float|py_func|python_io|FixedLenFeature|[A-Z]\w+Optimizer|Saver|rnn_cell|dynamic_rnn|FileWriter|merge_all)'
    title: Code for TensorFlow 1 is run on TensorFlow 2
    meaning: TensorFlow 2 keeps `{name}` only under tf.compat.v1. Reinstalling changes nothing.
    culprits: [tensorflow]
    fix: Upgrade or port that code. Until then, put these in place of its import of TensorFlow.
    code: [import tensorflow.compat.v1 as tf, tf.disable_v2_behavior()]
    follows: [python.shadowing-file]
  - name: tensorflow-1-graph
    rule: packages.tensorflow-1-code
    phrases:
      - tf.placeholder() is not compatible with eager execution
      - tf.gradients is not supported when eager execution is enabled
      - The Session graph is empty
    title: Code for TensorFlow 1's graphs is run in eager mode
    meaning: TensorFlow 2 runs each op at once, so no graph was built.
    culprits: [tensorflow]
    fix: Upgrade or port that code. Until then, put these in place of its import of TensorFlow.
    code: [import tensorflow.compat.v1 as tf, tf.disable_v2_behavior()]
  - name: tensorflow-1-contrib
    rule: packages.tensorflow-1-code
    phrases: [No module named 'tensorflow., has no attribute 'contrib']
    pattern: >-
      No module named 'tensorflow\.(?:contrib|examples)[\w.]*'|module 'tensorflow(?:\.compat\.v1)?'
      has no attribute 'contrib'
    title: Code for TensorFlow 1 needs a part that TensorFlow 2 has dropped
    meaning: tf.contrib and the tutorials' modules are gone, from tf.compat.v1 too.
    culprits: [tensorflow]
    fix: Upgrade or port that code, or run it on TensorFlow 1.15, which needs Python 3.7 or older.
    follows: [python.shadowing-file]
  - name: estimator-removed
    rule: packages.tensorflow-1-code
    phrases: [has no attribute 'estimator']
    pattern: module 'tensorflow(?:\.compat\.v1)?' has no attribute 'estimator'
    title: The code needs tf.estimator, which TensorFlow has dropped
    meaning: TensorFlow 2.15 is the last that has it.
    culprits: [tensorflow]
    fix: Upgrade that code or port it to Keras. Or use TensorFlow 2.15, on Python 3.9 to 3.11.
    follows: [python.shadowing-file, packages.companion-mismatch]
  - name: companion-missing
    rule: packages.companion-missing
    phrases: [No module named 'tensorflow_]
    pattern: No module named '(?P<package>tensorflow_(?:probability|hub|text|addons|io|datasets))'
    title: The Python that ran this has no {package}
    meaning: It is a package of its own, and does not come with TensorFlow.
    culprits: ["{package}"]
    fix: Install it with that same Python. Its newest release may not fit, so find one that does.
    commands: ["tfdoctor plan {package}"]
  - name: h5py-strings
    rule: packages.outside-limit
    phrases: ["'str' object has no attribute 'decode'"]
    raised_in: 'keras[/\\]saving[/\\]hdf5_format\.py'
    title: This Keras cannot read a model with h5py 3
    meaning: Up to TensorFlow 2.4 it expects bytes, and h5py 3 gives text.
    culprits: [h5py]
    fix: Install the h5py that it was made for.
    install: [h5py<3]
  - name: configured-too-late
    rule: runtime.configured-too-late
    phrases: [cannot be modified after]
    pattern: >-
      (?:(?:Visible|Physical|Virtual) devices|Int(?:ra|er) op parallelism) cannot be modified after
      (?:being initialized|initialization)
    title: Devices or threads are configured after TensorFlow has started
    meaning: The first op fixes them, and an import of another package may run one.
    culprits: [tf.config]
    fix: Move that call to just after `import tensorflow`. In a notebook, restart the kernel first.
  - name: uneven-memory-growth
    rule: runtime.configured-too-late
    phrases: [Memory growth cannot differ between GPU devices]
    title: Memory growth was not set for every GPU
    meaning: All the visible GPUs must have the same setting by the first op.
    culprits: [tf.config]
    fix: Set it for each of them, or remove those calls and use this variable.
    variables: [TF_FORCE_GPU_ALLOW_GROWTH=true]
