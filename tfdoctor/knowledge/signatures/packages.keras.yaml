# Keras 2 against Keras 3, in code and in saved models.
packages.legacy-keras-missing:
  - name: legacy-keras-missing
    phrases: [TF_USE_LEGACY_KERAS set to True]
    title: TF_USE_LEGACY_KERAS asks for Keras 2, but tf-keras is not installed
    meaning: A library, such as transformers, may have set the variable itself.
    culprits: [tf-keras, TF_USE_LEGACY_KERAS]
    lookup: companion

packages.keras-mismatch:
  - name: old-keras
    phrases: [has no attribute 'register_load_context_function']
    title: Keras or tf-keras is older than this TensorFlow
    meaning: It calls a private function that TensorFlow had before Keras 3.
    culprits: [keras, tf-keras]
    fix: Install the Keras that this TensorFlow declares, and the tf-keras of its version.
    ambiguous: true
    confirmed_by: [packages.companion-mismatch]
  - name: keras-of-another-release
    phrases: [Another metric with the same name, cannot import name 'dtensor']
    pattern: >-
      Another metric with the same name already exists|cannot import name 'dtensor' from
      'tensorflow\.compat\.v2\.experimental'
    title: This Keras was made for another TensorFlow
    meaning: Each Keras 2 fits only the TensorFlow of its own version. keras-nightly counts too.
    culprits: [keras]
    fix: Remove any keras-nightly, and install the Keras with TensorFlow's version number.
    ambiguous: true
  - name: keras-needs-newer-tensorflow
    phrases: [Keras requires TensorFlow]
    pattern: Keras requires TensorFlow (?P<needed>\d\.\d+) or higher
    title: This Keras needs TensorFlow {needed} or later
    meaning: It says so whenever its import of TensorFlow fails, so that may have another cause.
    culprits: [keras]
    fix: Upgrade TensorFlow. To stay on TensorFlow 1, install keras==2.3.1 instead.
    install: ["tensorflow>={needed}"]
    follows: [packages, platform, cpu, python]
  - name: name-of-keras-3
    title: Code for Keras 3 is run on Keras 2, which lacks {name}
  - name: saved-by-keras-3
    title: A model that Keras 3 saved is loaded by Keras 2
    meaning: Its configuration has entries that only Keras 3 writes.
    culprits: [keras]
    fix: Use a TensorFlow that comes with Keras 3, without TF_USE_LEGACY_KERAS.
    install: [tensorflow>=2.16]
    variables: [TF_USE_LEGACY_KERAS]

packages.keras-2-code:
  - name: private-keras
    phrases: [has no attribute 'DistributedDatasetInterface', Could not interpret optimizer, Only instances of]
    pattern: >-
      has no attribute 'DistributedDatasetInterface'|Received: <tensorflow\.python\.keras|interpret
      optimizer identifier: <(?:keras\.optimizer|tensorflow\.python\.keras)
    title: The code mixes tensorflow.python.keras, or another copy of Keras, with tf.keras
    meaning: That private copy has not been kept up since TensorFlow 2.5, and fits no other Keras.
    culprits: [keras]
    fix: Import everything from one place.
    code: ["from tensorflow.keras import layers, models, optimizers"]
  - name: optimizer-for-private-keras
    phrases: [Could not interpret optimizer identifier]
    raised_in: 'tensorflow[/\\]+python[/\\]+keras[/\\]'
    title: A model of tensorflow.python.keras is given the optimizer of another Keras
    meaning: That copy fits no other Keras.
    culprits: [keras]
    fix: Import everything from one place.
    code: ["from tensorflow.keras import layers, models, optimizers"]
  - name: keras-2-object
    phrases:
      - Only instances of `keras.Layer`
      - valid Keras Model instance
      - must be an instance of class Layer
      - Could not interpret optimizer identifier
      - KerasTensor'> is not allowed
    pattern: >-
      Only instances of `?keras\.Layer`? can be added.{0,60}?Received:
      <(?:tf_keras|tensorflow_|transformers)\w*|(?:valid Keras Model instance|instance of class
      Layer|interpret optimizer identifier).{0,30}?<(?:tf_keras|keras\.src)|Data of type <class
      'keras\.src\.[\w.]*KerasTensor'> is not allowed
    title: Objects of Keras 2 and Keras 3 are mixed in one model
    meaning: >-
      Neither takes the other's. TensorFlow Probability, TensorFlow Hub and transformers make
      those of Keras 2, from tf-keras.
    culprits: [keras, tf-keras]
    fix: >-
      Use one generation throughout. For Keras 2, install tf-keras, import it in place of keras,
      and set this before TensorFlow is imported.
    variables: [TF_USE_LEGACY_KERAS=1]
    lookup: keras-2
    follows: [packages.legacy-keras-missing, packages.companion-needs]
  - name: keras-layer-refused
    phrases: [Only instances of `keras.Layer`]
    pattern: Only instances of `?keras\.Layer`? can be added
    unless: [layer-refused]
    title: Keras 3 refuses a layer, most often one of Keras 2
    meaning: TensorFlow Hub, TensorFlow Probability and transformers make their layers with tf-keras.
    culprits: [keras, tf-keras]
    fix: For such a layer, install tf-keras, and set this before TensorFlow is imported.
    variables: [TF_USE_LEGACY_KERAS=1]
    lookup: keras-2
  - name: keras-2-module
    phrases:
      - not available with Keras 3
      - not supported in Keras 3
      - Keras 3 only supports
      - is deprecated in Keras 3
      - requires tf.keras to be Keras version 2
      - Keras 3 is not supported
    pattern: >-
      not (?:available with|supported in) Keras 3|Keras 3 only supports|argument is deprecated in
      Keras 3\. Please|requires tf\.keras to be Keras version 2|Keras 3 is not supported
    unless: [tfp-on-keras-3]
    title: Code or a model for Keras 2 is run on a later Keras
    meaning: TensorFlow now comes with Keras 3, which lacks this. Keras 2 lives on as tf-keras.
    culprits: [keras]
    fix: >-
      Upgrade or port that code. If it goes through tf.keras, tf-keras and this variable also
      serve; code that imports keras itself needs a TensorFlow that came with Keras 2.
    variables: [TF_USE_LEGACY_KERAS=1]
    lookup: keras-2
    follows: [packages.legacy-keras-missing, packages.companion-needs]
    confirmed_by: [packages.keras-mismatch, packages.companion-mismatch]
  - name: name-of-older-keras
    title: "Code for an earlier Keras: this one lacks {name}, which {asker} uses"
    follows: [packages.legacy-keras-missing, packages.companion-needs, packages.companion-mismatch, python]
    confirmed_by: [packages.keras-mismatch, packages.companion-mismatch]
  - name: saved-by-keras-2
    title: A model that{likely} Keras 2 saved is loaded by Keras 3
    meaning: Keras 3 refuses a part of its configuration that Keras 2 took.
    culprits: [keras]
    follows: [packages.legacy-keras-missing, packages.companion-needs]
  - name: argument-of-keras-2
    title: Code or a model for Keras 2 is run on Keras 3
    meaning: Keras 2 took that argument, and Keras 3 does not.
    culprits: [keras]
  # The next three hold what Keras 3 answered to the programs of tests/drift, and to packages.
  - name: keras-2-usage
    phrases:
      - A KerasTensor cannot be used as input to a TensorFlow function
      - A KerasTensor is symbolic
      - Argument(s) not recognized
      - has no attribute '_distribute_strategy'
      - has never been called and thus has no defined
      - filepath provided must end in
      - filepath must end in
      - filename must end in
      - Invalid filepath extension for saving
      - got multiple values for argument
      - must be passed as a keyword argument
      - Only input tensors may be passed
      - to a shape
      - cannot contain character
      - Expected `metrics` argument to be a list
      - it should have as many entries as the model has outputs
      - "`metrics` should contain metrics objects"
      - Invalid value for argument `reduction`
      - can only have a single
      - DeprecatedCompiledMetric
      - "`add_metric()` method is deprecated"
      - not tf.Tensor or tf.Variable or ExtensionType
      - Could not interpret optimizer identifier
      - "`by_name` only supports loading legacy"
      - Invalid keyword arguments
      - Unrecognized data type
    pattern: >-
      A KerasTensor cannot be used as input to a TensorFlow function|\(type KerasLayer\)\. A
      KerasTensor is symbolic|Argument\(s\) not recognized: \{'|'Variable' object has no attribute
      '_distribute_strategy'|has never been called and thus has no defined (?:in|out)put\.|filepath
      (?:provided )?must end in `?\.(?:keras|weights\.h5)|filename must end in
      `?\.weights\.h5|Invalid filepath extension for saving|add_weight\(\) got multiple values for
      argument 'shape'|`name` must be passed as a keyword argument|Only input tensors may be passed
      as positional arguments|Cannot convert '[^']{1,80}' to a shape|cannot contain character
      `/`|Expected `metrics` argument to be a list|it should have as many entries as the model has
      outputs|`metrics` should contain metrics objects|Invalid value for argument
      `reduction`.{0,200}?=auto|Sequential model can only have a single|'DeprecatedCompiledMetric'|`add_metric\(\)`
      method is deprecated|of type '(?:Keras)?Variable', not tf\.Tensor or tf\.Variable|interpret optimizer
      identifier: <tensorflow\.python\.training|`by_name` only supports loading legacy|Invalid
      keyword arguments: \{'by_name'|Unrecognized data type: x=
    title: Code or a model for Keras 2 is run on Keras 3
    meaning: Keras 2 allowed this, and Keras 3 does not. Keras 2 lives on as tf-keras.
    culprits: [keras]
    fix: Port that code or model, or install tf-keras and set this before the import.
    variables: [TF_USE_LEGACY_KERAS=1]
    lookup: keras-2
    follows: [packages.legacy-keras-missing, packages.companion-needs]
  - name: keras-2-habit
    phrases:
      - "'tuple' object has no attribute"
      - "'str' object has no attribute 'base_dtype'"
      - "`output_signature` must contain objects"
      - can only prune an object of the following types
      - "`to_quantize` can only either be a"
      - Could not automatically infer the output shape
      - "KeyError: 'keras_tensor"
      - "KeyError: 'batch_input_shape'"
      - Kernel shape must have the same length as input
      - has no attribute 'add_slot'
      - weights that is not an instance of
    pattern: >-
      'tuple' object has no attribute '(?:as_list|rank|ndims)'|'str' object has no attribute
      'base_dtype'|`output_signature` must contain objects.{0,80}?<class 'list'>|can only prune an
      object of the following types|`to_quantize` can only either be a|Could not automatically infer
      the output shape|KeyError: '(?:keras_tensor\w*|batch_input_shape)'|Kernel shape must have the
      same length as input|'_UserObject' object has no attribute 'add_slot'|weights that is not an instance of `tf\.Variable`
    title: Code or a model for Keras 2 is most likely run on Keras 3
    meaning: >-
      That is how such code fails there, since Keras 3 has other shapes, variables and classes. A
      mistake in new code can give the same message.
    culprits: [keras]
    fix: Port that code or model, or install tf-keras and set this before the import.
    variables: [TF_USE_LEGACY_KERAS=1]
    lookup: on-keras-3
    follows: [packages.keras-2-code, packages.legacy-keras-missing, packages.companion-needs]
  - name: keras-2-habit-by-place
    phrases: [Error]
    pattern: >-
      ^(?:TypeError: 'float' object cannot be interpreted|NotImplementedError$|AttributeError: 'str'
      object has no attribute 'name'|RuntimeError: `tf\.data\.Dataset` only supports Python-style)
    raised_in: 'keras[/\\]+src[/\\]+(?:models[/\\]+functional|legacy[/\\]+backend|.*trainer|.*epoch_iterator)\.py|dataset_ops\.py'
    title: Code for Keras 2 is most likely run on Keras 3
    meaning: Keras 2 took this in graph mode, or converted it. Keras 3 does not.
    culprits: [keras]
    fix: Port that code or model, or install tf-keras and set this before the import.
    variables: [TF_USE_LEGACY_KERAS=1]
    lookup: surely-on-keras-3
  - name: old-optimizer
    phrases:
      - is deprecated in the new Keras optimizer
      - The optimizer cannot recognize variable
      - restore a checkpoint from a legacy Keras optimizer
    pattern: >-
      decay is deprecated in the new Keras optimizer|The optimizer cannot recognize
      variable|restore a checkpoint from a legacy Keras optimizer
    title: Code or a checkpoint for the optimizers of TensorFlow 2.10 meets a later one
    meaning: TensorFlow 2.11 replaced them. A new one serves one model alone, and has no `decay`.
    culprits: [keras]
    fix: Use the old optimizer of the same name.
    code: ["optimizer = tf.keras.optimizers.legacy.Adam()"]
    lookup: legacy-optimizer

packages.saved-model:
  - name: saved-by-later-keras-3
    title: A model that a later Keras 3 saved is loaded by an earlier one
    meaning: Its configuration has entries that this release does not know yet.
    culprits: [keras]
    fix: Install the Keras that saved it, or a later one.
    upgrade: [keras]
  - name: saved-by-another-keras
    title: The model or the code is most likely for another release of Keras
    meaning: >-
      This one does not know a part of its configuration. Most often a later release saved it, or
      tf.keras did and `keras` loads it.
    culprits: [keras]
    fix: >-
      Load it with the TensorFlow that saved it; an .h5 file has that in its attribute
      keras_version. This searches for one.
    commands: ["tfdoctor fix -- {command}"]
  - name: custom-object
    title: The saved model uses {name}, which is not a part of Keras
    meaning: A file holds only the name of such a class or function, and not its code.
    culprits: ["{name}"]
    fix: Import it from the code that trained the model, and name it.
    edits: ['keras.models.load_model(path, custom_objects={{"{name}": {name}}})']
  - name: lambda-of-another-python
    phrases: [bad marshal data, unknown opcode]
    pattern: 'ValueError: bad marshal data|SystemError: unknown opcode'
    title: The model's Lambda layers were saved by another version of Python
    meaning: They are stored as bytecode, which fits only that version. A stale .pyc file fails alike.
    culprits: [python]
    fix: Use the Python that saved it, or build the model from its code and load only the weights.
    code: ["model.load_weights(path)"]
  - name: pickle-of-another-scikit-learn
    severity: warning
    phrases: [Trying to unpickle estimator]
    pattern: Trying to unpickle estimator \w+ from version (?P<saved>\d+\.\d+(?:\.\d+)?)
    title: The pickle was saved by scikit-learn {saved}, and this is another release
    meaning: Its objects may fail to load, or give other results.
    culprits: [scikit-learn]
    fix: Install the release that saved it.
    install: ["scikit-learn=={saved}"]
  - name: lambda-refused
    phrases: [Requested the deserialization of a]
    title: Keras refuses to load a Lambda layer, since that runs the file's code
    meaning: Older releases loaded it without asking.
    culprits: [keras]
    fix: If you trust the file, allow it.
    code: ["keras.models.load_model(path, safe_mode=False)"]
  - name: op-unknown
    phrases: [Op type not registered]
    pattern: Op type not registered '(?P<op>[\w>]+)
    unless: [no-nccl]
    title: The saved graph uses the op {op}, which this process does not have
    meaning: >-
      A later TensorFlow saved it, or the op belongs to a package that has not been imported, such
      as tensorflow-text, tensorflow-addons or tf.contrib.
    culprits: ["{op}"]
    fix: Import that package before loading, as here, or use the TensorFlow that saved it.
    code: ["import tensorflow_text"]
    lookup: owner-of-op
  - name: custom-op-changed
    phrases: [NodeDef mentions attr, NodeDef missing attr]
    pattern: NodeDef (?:mentions|missing) attrs? .{1,200}?Op<name=(?P<op>[\w>]+?);
    title: The model was saved with another release of the package that defines the op {op}
    meaning: That op is not TensorFlow's own, and its attributes have changed.
    culprits: ["{op}"]
    fix: Use one release of that package to save and to run. This lists the installed ones.
    commands: ["{python} -m pip list"]
    lookup: is-a-custom-op
  - name: graph-is-newer
    phrases:
      - NodeDef mentions attr
      - GraphDef-interpreting binary is up to date
      - XlaCallModuleOp with version
      - Cannot deserialize computation
      - Unknown SavedObject type
      - "/{saved_model.pbtxt"
    pattern: >-
      Error.{0,400}?NodeDef mentions attr|GraphDef-interpreting binary is up to date|XlaCallModuleOp
      with version \d+ is not supported|Cannot deserialize computation|Unknown SavedObject
      type|\.keras[/\\]\{saved_model
    title: A later TensorFlow saved this model
    meaning: It has an attribute, a kind of object or a format that this release does not know.
    culprits: [tensorflow]
    fix: Use the TensorFlow that saved it or a later one. Or export it again with the one that loads it.
    upgrade: [tensorflow]
    follows: [packages.saved-model]
  - name: not-a-keras-model
    phrases: [_UserObject' object, AutoTrackable' object]
    pattern: >-
      '(?:_UserObject|AutoTrackable)' object (?:has no attribute
      '(?:predict|summary|fit|compile|layers|evaluate)'|is not callable)
    title: The SavedModel was loaded as a plain object, and not as a Keras model
    meaning: >-
      tf.saved_model.load gives that. So does load_model where Keras's metadata is missing, or is
      of another release.
    culprits: [keras]
    fix: Load it with load_model of the Keras that saved it, or call its signature.
    code: ['outputs = model.signatures["serving_default"](tf.constant(inputs))']
  - name: weights-of-another-format
    phrases: [variables during loading, containing 0 layers into a model, "object 'vars' doesn't exist", objects could not be loaded]
    pattern: >-
      but received 0 variables during loading|containing 0 layers into a model|object 'vars'
      doesn't exist|A total of \d+ objects could not be loaded
    title: The weights were most likely saved by another release of Keras
    meaning: >-
      The layout of .keras and .weights.h5 files changed in TensorFlow 2.12, 2.13 and 2.16. A model
      with other layers than the saved one fails alike.
    culprits: [keras]
    fix: Load them with the TensorFlow that saved them. This searches for it.
    commands: ["tfdoctor fix -- {command}"]
  - name: checkpoint-of-another-keras
    phrases: [not found in checkpoint, when attempting to restore variable, not bound to checkpointed values]
    pattern: >-
      Key \S*optimizer\S* not found in checkpoint|attempting to restore variable with shape
      .{0,40}? and name adam/|not bound to checkpointed values
    title: The checkpoint does not fit the model's variables
    meaning: >-
      TensorFlow 2.11 and Keras 3 each changed the optimizers' variables, so another release may
      have written it. A model that has changed since fails alike.
    culprits: [keras]
    fix: Use the TensorFlow that wrote it, or restore the model without its optimizer.
    code: ["tf.train.Checkpoint(model=model).restore(path).expect_partial()"]
