# schema.py says what each key means.
packages.numpy-abi:
  - name: numpy-1-binary
    phrases:
      - numpy.dtype size changed
      - _ARRAY_API not found
      - compiled using NumPy 1.x
      - numpy.core.umath failed
      - numpy.core.multiarray failed
      - numpy.core._multiarray_umath failed
      - downgrade to 'numpy<2'
      - module compiled against ABI version
    pattern: >-
      numpy\.dtype size changed.{0,60}?Expected 96 from|ValueError: numpy\.dtype size changed,
      may|_ARRAY_API not found|compiled using NumPy 1\.x|numpy\.core\.\w+ failed to
      import|downgrade to 'numpy<2'|ABI version 0x1000009 but this version of numpy is 0x2
    details: ['cannot be run in NumPy (?P<found>\d+\.\d+\.\d+)']
    unless: [numpy-too-old]
    title: NumPy 2 is installed, but {caller} was built for NumPy 1
    meaning: It was compiled for NumPy 1, and NumPy 2 has another binary interface.
    notes: ["The installed one is {found}."]
    culprits: [numpy]
    versions: "<2"
    stale_caller: true
    lookup: stale-caller
  - name: numpy-2-removal
    phrases: [was removed in the NumPy]
    pattern: '`np\.(?P<name>\w+)` was removed in the NumPy (?P<release>\d+\.\d+) release'
    title: This NumPy no longer has np.{name}, which {caller} uses
    meaning: It uses np.{name}, which NumPy {release} removed.
    culprits: [numpy]
    versions: "<{release}"
    stale_caller: true
    lookup: stale-caller
  - name: numpy-alias
    phrases:
      - module 'numpy' has no attribute
      - was a deprecated alias for the builtin
    pattern: >-
      (?:module 'numpy' has no attribute '|`np\.(?=\w+` was a deprecated
      alias))(?P<name>object|bool|int|float|str|complex|typeDict)['`]
    title: This NumPy no longer has np.{name}, which {caller} uses
    meaning: It uses np.{name}, which NumPy 1.24 removed.
    culprits: [numpy]
    versions: "<1.24"
    stale_caller: true
    lookup: stale-caller
  - name: numpy-removal
    phrases:
      - module 'numpy' has no attribute
      - cannot import name 'ComplexWarning'
      - No module named 'numpy.lib.
      - Unable to avoid copy while creating an array
      - Cannot convert a symbolic Tensor
    pattern: >-
      module 'numpy' has no attribute
      '(?:bool8|float_|complex_|string_|unicode_?|asscalar|alen|MachAr|warnings|product|cumproduct|alltrue|VisibleDeprecationWarning)'|cannot
      import name 'ComplexWarning' from 'numpy|No module named
      'numpy\.lib\.(?:function_base|arraysetops|arraypad|type_check)'|Unable to avoid copy while
      creating an array|Cannot convert a symbolic Tensor \(\S{0,80}?(?:lstm|gru|rnn)\S{0,40}?/strided_slice:0\)
    title: NumPy is too new for {caller}
    meaning: It relies on something that a later NumPy has removed or changed.
    culprits: [numpy]
    fix: Install a NumPy in the range that TensorFlow declares, or upgrade that package.
    ambiguous: true
    confirmed_by: [packages.unmet-requirement]
  - name: numpy-too-old
    phrases:
      - module compiled against API version
      - compiled against NumPy C-API version
      - numpy.ndarray size changed
      - numpy.ufunc size changed
      - numpy._core.multiarray failed
      - No module named 'numpy._core
      - module 'numpy' has no attribute
      - has no attribute 'StringDType'
    pattern: >-
      module compiled against API version|compiled against NumPy C-API version|ValueError:
      numpy\.(?:ndarray|ufunc) size changed|numpy\._core\.multiarray failed|No module named
      'numpy\._core|module 'numpy' has no attribute '(?:dtypes|exceptions)'|has no attribute
      'StringDType'
    title: NumPy is older than the one that a package was built for
    meaning: Compiled code runs with the NumPy that it was built for, or a later one.
    culprits: [numpy]
    fix: Upgrade NumPy, as far as this TensorFlow allows.
    ambiguous: true
    confirmed_by: [packages.unmet-requirement]
  - name: unconvertible-type
    phrases:
      - Unable to convert function return value to a Python type
      - raised unreported exception
      - PyBfloat16_Type.tp_base
    pattern: >-
      Unable to convert function return value to a Python type! The signature was \(\) ->
      handle|initialization of _pywrap\w+ raised unreported exception|PyBfloat16_Type\.tp_base !=
      nullptr
    title: TensorFlow could not register its number types with NumPy
    meaning: NumPy or ml-dtypes is of a version that this TensorFlow was not built for.
    culprits: [numpy, ml-dtypes]
    fix: Install the NumPy and ml-dtypes that this TensorFlow needs.
    follows: [packages.numpy-abi, packages.outside-limit]
    ambiguous: true
    confirmed_by: [packages.unmet-requirement]

packages.protobuf-mismatch:
  - name: protobuf-old-code
    phrases:
      - be created directly
      - your generated code is out of date
      - Downgrade the protobuf package to
    pattern: >-
      Descriptors cannot (?:not )?be created directly|your generated code is out of date|Downgrade
      the protobuf package to 3\.20
    title: protobuf is too new for {caller}
    meaning: Its generated code is of an old kind that protobuf now refuses.
    culprits: [protobuf]
    versions: "<3.21"
    stale_caller: true
    fix: Install an older protobuf, or upgrade that package.
    lookup: stale-caller
  - name: protobuf-code-too-old
    phrases: [Protobuf Gencode/Runtime]
    pattern: >-
      Gencode/Runtime.{0,300}?gencode (?P<generated>\d+\.\d+\.\d+)\S{0,8}? runtime
      (?P<found>\d+\.\d+\.\d+)
    title: protobuf {found} refuses code that was generated for {generated}
    meaning: It takes no code from a later release, and some releases none from an earlier major one.
    culprits: [protobuf]
    fix: Install a protobuf that fits, or another release of the package that owns that code.
    lookup: protobuf-gencode
  - name: protobuf-new-code
    phrases: [Protobuf Gencode/Runtime]
    pattern: Gencode/Runtime.*gencode (?P<generated>\d+\.\d+\.\d+)
    title: protobuf does not fit code that was generated for {generated}
    meaning: Its code was generated for protobuf {generated}, and refuses an older one.
    culprits: [protobuf]
    versions: ">={generated}"
    fix: Install a newer protobuf, or an older release of the package that owns that code.
    lookup: version-range
  - name: protobuf-runtime-version
    phrases: [cannot import name 'runtime_version']
    pattern: cannot import name 'runtime_version' from 'google\.protobuf'
    title: protobuf is too old for {caller}
    meaning: Its generated code uses a module that older protobuf releases lack.
    culprits: [protobuf]
    versions: ">=5.27"
    fix: Upgrade protobuf. If TensorFlow forbids that, use an older release of that package.
    lookup: version-range
  - name: protobuf-builder
    phrases: [cannot import name 'builder']
    pattern: cannot import name 'builder' from 'google\.protobuf\.internal'
    title: protobuf is too old for {caller}
    meaning: Its generated code uses a module that older protobuf releases lack.
    culprits: [protobuf]
    versions: ">=3.20"
    fix: Upgrade protobuf. If TensorFlow forbids that, use an older release of that package.
    install: ["protobuf>=3.20,<3.21"]  # The old TensorFlows that meet this fail with a later one.
    lookup: version-range
  - name: protobuf-removed-api
    severity: warning
    phrases: [has no attribute 'GetPrototype']
    title: protobuf is too new for code that still calls GetPrototype
    meaning: protobuf 6 removed it. TensorFlow's import prints this and goes on; other callers stop.
    culprits: [protobuf]
    fix: Install an older protobuf, or upgrade the package that calls it.
    install: ["protobuf<6"]
    survivable: true
  - name: protobuf-ancient
    phrases:
      - has no attribute '_internal_create_key'
      - unexpected keyword argument 'serialized_options'
      - has no attribute 'AddSerializedFile'
      - Please update your library. If you compiled
    title: protobuf is too old for the generated code that uses it
    meaning: That code uses a name that came in a later protobuf.
    culprits: [protobuf]
    fix: Upgrade protobuf, within the range that TensorFlow declares.
    ambiguous: true
    confirmed_by: [packages.unmet-requirement]
  - name: protobuf-differs
    phrases:
      - google.protobuf
      - Protobuf Gencode/Runtime
      - Protocol Buffer runtime library
      - argument 'including_default_value_fields'
      - FieldDescriptor' object has no attribute
    pattern: >-
      (?:cannot import name '\w+' from|Error: module) 'google\.protobuf[\w.]*'|Couldn't find field
      google\.protobuf|Detected \w+ Protobuf Gencode/Runtime|version [\d.]+ of the Protocol Buffer
      runtime library|unexpected keyword argument 'including_default_value_fields'|FieldDescriptor'
      object has no attribute '(?:label|is_repeated)'
    unless: [protobuf-cpp]
    title: The installed protobuf does not fit the code that uses it
    meaning: It is too old or too new for that code, or its files are of two releases.
    culprits: [protobuf]
    ambiguous: true
    confirmed_by: [packages.unmet-requirement, packages.damaged-files]
  - name: protobuf-in-generated-code
    phrases: [Error]
    pattern: '^(?:Attribute|Type|Import)Error:'
    raised_in: '_pb2\.py$|google[/\\]+protobuf[/\\]+(?:descriptor\w*|reflection|symbol_database|internal[/\\]+builder)\.py$'
    unless: [protobuf-cpp]
    title: Generated code does not load with the installed protobuf
    meaning: The error is raised where they meet, so protobuf is too old or too new for it.
    culprits: [protobuf]
    ambiguous: true
    confirmed_by: [packages.unmet-requirement, packages.damaged-files]

packages.outside-limit:
  - name: ml-dtypes-too-new
    phrases: [module 'ml_dtypes' has no attribute]
    pattern: module 'ml_dtypes' has no attribute '(?P<name>float8_e4m3b11)'
    title: ml-dtypes is too new for this TensorFlow or JAX
    meaning: ml-dtypes 0.3 removed {name}, which older releases of both use.
    culprits: [ml-dtypes]
    fix: Install the older ml-dtypes, or upgrade TensorFlow and JAX together.
    install: ["ml-dtypes<0.3"]
    confirmed_by: [packages.unmet-requirement, packages.companion-mismatch]
  - name: ml-dtypes-too-old
    phrases: [module 'ml_dtypes' has no attribute, from 'ml_dtypes']
    pattern: >-
      (?:module 'ml_dtypes' has no attribute|cannot import name(?= '\w+' from 'ml_dtypes'))
      '(?P<name>\w+)'
    unless: [ml-dtypes-too-new]
    title: ml-dtypes is too old for {caller}, which uses {name}
    meaning: TensorFlow holds ml-dtypes back, and a newer JAX or ONNX needs a later one.
    culprits: [ml-dtypes]
    fix: Upgrade TensorFlow and ml-dtypes together, or install the older JAX or ONNX that fits.
    lookup: jax-pair
    confirmed_by: [packages.unmet-requirement, packages.companion-mismatch]
  - name: jax-refuses-ml-dtypes
    phrases: [JAX requires ml_dtypes version]
    pattern: JAX requires ml_dtypes version (?P<needed>\d+(?:\.\d+)+)
    title: JAX needs ml-dtypes {needed} or later, and an older one is installed
    meaning: TensorFlow holds ml-dtypes back, and imports JAX where it is installed.
    culprits: [jax, ml-dtypes]
    fix: Uninstall JAX if you do not use it, install an older one, or upgrade TensorFlow.
    lookup: jax-pair
    confirmed_by: [packages.unmet-requirement, packages.companion-mismatch]
  - name: typing-extensions
    phrases: [from 'typing_extensions']
    pattern: cannot import name '(?P<name>\w+)' from 'typing_extensions'
    title: typing-extensions is too old for {caller}
    meaning: It uses typing_extensions.{name}, which came in a later release.
    culprits: [typing-extensions]
    versions: ">{installed}"
    fix: Upgrade it. In a notebook, restart the kernel afterwards.
    upgrade: [typing-extensions]
    confirmed_by: [packages.unmet-requirement]
  - name: h5py-strings
    phrases: ["'str' object has no attribute 'decode'"]
    raised_in: 'keras[/\\]saving[/\\]hdf5_format\.py'
    title: This Keras cannot read a model with h5py 3
    meaning: Up to TensorFlow 2.4 it expects bytes, and h5py 3 gives text.
    culprits: [h5py]
    fix: Install the h5py that it was made for.
    install: [h5py<3]

packages.unmet-requirement:
  - name: pip-conflict
    severity: warning
    phrases: [which is incompatible]
    pattern: >-
      (?P<holder>tensorflow(?:-\w{1,20})?|tf-keras|jax|jaxlib) (?P<version>\d[\w.]{1,20}?)
      (?:requires|has requirement)
      (?P<package>ml[-_]dtypes|numpy|protobuf|keras|tensorflow)(?P<wanted>[<>=!~][^;\s]{1,200}?)(?:;[^,]{1,100})?,
      but you(?:'ll)? have [a-z_-]{1,20} (?P<found>\d[\w.]{1,20}?) which is incompatible
    title: "{holder} {version} does not allow {package} {found}"
    meaning: It declares {package}{wanted}. pip went on all the same, and it may still work.
    culprits: ["{package}"]
    fix: If an import fails, install versions that allow each other, or use two environments.
    commands: [tfdoctor check]

packages.companion-mismatch:
  - name: tfp-too-new
    phrases: [Probability requires TensorFlow version]
    pattern: Probability requires TensorFlow version >= (?P<needed>\d+\.\d+)
    details: ['Detected an installation of version (?P<tensorflow>\d+\.\d+\.\d+)']
    title: This TensorFlow Probability needs TensorFlow {needed} or later
    meaning: Its metadata does not say so, so installers take a release that is too new.
    notes: ["TensorFlow {tensorflow} is installed."]
    culprits: [tensorflow-probability]
    lookup: companion
  - name: tfp-refuses
    phrases: [This version of TensorFlow Probability requires]
    unless: [tfp-too-new]
    title: This TensorFlow Probability needs a later TensorFlow
    meaning: Its metadata does not say so, so installers take a release that is too new.
    culprits: [tensorflow-probability]
    lookup: companion
  - name: tfp-too-old
    phrases: ["Arg specs do not match: original"]
    title: TensorFlow Probability was made for an older TensorFlow
    meaning: It copies TensorFlow's functions, and stops where one has changed since.
    culprits: [tensorflow-probability]
    lookup: companion
  - name: tfp-on-keras-3
    phrases: [has no attribute '__internal__']
    pattern: module '[\w.]*keras[\w.]*' has no attribute '__internal__'
    when: [tfp-frame]
    title: This TensorFlow Probability was made for Keras 2, and Keras 3 is installed
    meaning: It uses private parts of Keras 2. Its later releases take them from tf-keras.
    culprits: [tensorflow-probability, keras]
    fix: Install the tensorflow-probability and the tf-keras that go with this TensorFlow.
    lookup: companion
    confirmed_by: [packages.keras-mismatch, packages.companion-needs]
  - name: companion-misses-a-name
    phrases: [No module named, cannot import name, has no attribute]
    pattern: >-
      (?:No module named|cannot import name '\w+' from|module) '(?:tensorflow|keras|tf_keras)(?:\.[\w.]+|(?='
      has no))'
    raised_in: '-packages[/\\]+(?:tensorflow_(?:probability|text|addons|hub|io)|tf_keras)[/\\]'
    unless: [tfp-on-keras-3, old-keras, keras-2-module]
    title: "{caller} was made for another TensorFlow or Keras"
    meaning: Its own code asks for a part of them that the installed ones do not have.
    culprits: ["{caller}"]
    lookup: companion
    follows: [packages.legacy-keras-missing]
    confirmed_by: [packages.keras-mismatch, packages.companion-needs, packages.damaged-files]
  - name: metal-plugin
    phrases: [libmetal_plugin.dylib, "@rpath/_pywrap_tensorflow_internal.so"]
    pattern: >-
      libmetal_plugin\.dylib.{0,20}?: (?:symbol not found|Library not loaded|tried|no
      suitable)|(?:Error: dlopen\(|Referenced from:).{0,300}?libmetal_plugin\.dylib|Library not
      loaded: .?@rpath/_pywrap_tensorflow_internal\.so
    unless: [wrong-architecture]
    title: tensorflow-metal was made for another TensorFlow
    meaning: TensorFlow loads the Metal plug-in as it is imported, and the two must be a pair.
    culprits: [tensorflow-metal]
    fix: Install the pair that belongs together. Without the plug-in, TensorFlow runs on the CPU.
    lookup: companion
  - name: plug-in-without-xla
    phrases: [could not find registered platform with id]
    title: XLA is asked to compile for a GPU plug-in, such as tensorflow-metal, that it does not know
    meaning: From TensorFlow 2.11, Keras's optimizers use XLA, which an older plug-in cannot run.
    culprits: [tensorflow-metal]
    fix: >-
      Install the TensorFlow and the plug-in that are a pair. Until then, pass jit_compile=False,
      or use tf.keras.optimizers.legacy.
    ambiguous: true
  - name: metal-registered-twice
    phrases: ['already registered with name: "METAL"']
    title: The tensorflow-metal plug-in is loaded twice
    meaning: Two site-packages folders lead to it, or two copies are installed.
    culprits: [tensorflow-metal]
    fix: Install TensorFlow and tensorflow-metal, once each, into a new environment.
  - name: companion-symbol
    severity: warning
    phrases: [undefined symbol, Symbol not found, ".so not found"]
    pattern: >-
      (?:lib)?(?P<package>tensorflow_(?:text|io|addons|decision_forests|quantum|compression|recommenders_addons))(?:(?:[/\\][^\s:']{0,200}|\w{0,20})\.(?:so|dylib)[^:]{0,12}:
      (?:undefined symbol|symbol not found)|\\[^\s:']{0,200}\.so not found)
    title: "{package} was compiled for another TensorFlow"
    meaning: Its library calls a function that this TensorFlow does not have, so its ops fail.
    culprits: ["{package}"]
    lookup: companion
  - name: io-library
    severity: warning
    phrases: ["unable to open file: libtensorflow_io"]
    title: tensorflow-io cannot load its library, so its ops fail
    meaning: It was compiled for another TensorFlow, or its wheel has none for this platform.
    culprits: [tensorflow-io]
    fix: If you use its ops, install the tensorflow-io that was made for this TensorFlow.
    lookup: companion
  - name: addons-unsupported
    severity: warning
    phrases: [Tensorflow Addons supports using Python ops]
    details: ['currently using is (?P<tensorflow>\d+\.\d+\.\d+)']
    title: tensorflow-addons was not made for this TensorFlow
    meaning: It says so itself. Some of it may work; the project has ended.
    culprits: [tensorflow-addons]
    fix: Install the tensorflow-addons that was made for this TensorFlow, if there is one.
    lookup: companion
    follows: [packages.keras-2-code]
  - name: custom-op-symbol
    phrases: [undefined symbol]
    pattern: >-
      (?P<library>[\w.+-]{1,100}\.so): undefined symbol: _ZT?[A-Z]?NK?(?:10tensorflow|3tsl|6tflite)
    unless: [companion-symbol, tensorflow-symbol, horovod-symbol]
    title: "{library} was compiled for another TensorFlow"
    meaning: It calls a function that this TensorFlow does not have, or has under another C++ ABI.
    culprits: ["{library}"]
    fix: Install the release of its package that was made for this TensorFlow, or compile it again.
  - name: framework-library
    phrases: [libtensorflow_framework.so]
    pattern: 'NotFoundError: libtensorflow_framework\.so[.\d]*: cannot open shared object file'
    unless: [horovod-frame]
    title: A library of ops was compiled for another TensorFlow
    meaning: It is linked to a libtensorflow_framework of another major version, or in another place.
    culprits: [libtensorflow_framework]
    fix: Install the release of its package that was made for this TensorFlow, or compile it again.

packages.overlapping-tensorflows:
  - name: tensorflow-symbol
    phrases: [undefined symbol, Symbol not found]
    pattern: >-
      [/\\]tensorflow[/\\](?:core|python|lite|compiler)[/\\][^\s:']{0,200}\.so[^:]{0,12}:
      (?:undefined symbol|symbol not found): _+ZNK?\d+(?:tensorflow|tsl|absl|google|xla)
    title: TensorFlow's folder holds leftover files of another release
    meaning: One of its own libraries calls a function that the others lack, so the install is damaged.
    culprits: [tensorflow]
    confirmed_by: [packages.damaged-files, packages.pip-over-conda]

packages.legacy-keras-missing:
  - name: legacy-keras-missing
    phrases: [TF_USE_LEGACY_KERAS set to True]
    title: TF_USE_LEGACY_KERAS asks for Keras 2, but tf-keras is not installed
    meaning: A library, such as transformers, may have set the variable itself.
    culprits: [tf-keras, TF_USE_LEGACY_KERAS]
    lookup: companion

packages.companion-needs:
  - name: tf-keras-missing
    phrases:
      - No module named 'tf_keras'
      - installed version of Keras is Keras 3
      - Failed to import TF-Keras
      - install the backwards-compatible tf-keras
      - you do not have the Keras 2 (tf_keras) package
      - No module named tf_keras
    title: A package needs Keras 2, and tf-keras is not installed
    meaning: TensorFlow now comes with Keras 3, and Keras 2 is the separate package tf-keras.
    culprits: [tf-keras]
    fix: Install the tf-keras of this TensorFlow's version.
    lookup: companion
    follows: [packages.legacy-keras-missing]
  - name: undeclared-need
    phrases: [No module named]
    pattern: No module named '(?P<module>distutils|pkg_resources|importlib_resources)'
    title: "{module} is not installed, and {caller} imports it"
    meaning: It does not declare the package that supplies it.
    lookup: undeclared-need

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
  - name: keras-3-on-2
    phrases:
      - "Unrecognized keyword arguments: ['batch_shape'"
      - cannot import name 'ops' from 'keras'
      - module 'keras' has no attribute 'ops'
      - its parent module keras.src.models
    title: Code or a model for Keras 3 is run on Keras 2
    meaning: Keras 2 lacks what it uses. TF_USE_LEGACY_KERAS also makes tf.keras Keras 2.
    culprits: [keras]
    fix: Use a TensorFlow that comes with Keras 3, and leave that variable unset.

packages.keras-2-code:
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
      - No module named 'keras.
      - No module named 'tensorflow.keras.
      - has no attribute '__internal__'
      - not available with Keras 3
      - not supported in Keras 3
      - Keras 3 only supports
      - from 'keras.preprocessing
      - module 'keras._tf_keras.keras
    pattern: >-
      No module named '(?:tensorflow\.)?keras\.(?:src\.)?(?:engine|api\._v2|__internal__|saving\.legacy|layers\.experimental)[\w.]*'|module
      '[\w.]*keras[\w.]*' has no attribute '__internal__'|not (?:available with|supported in) Keras
      3|Keras 3 only supports|cannot import name '(?:ImageDataGenerator|Tokenizer)' from
      'keras\.preprocessing|module 'keras\._tf_keras\.keras[\w.]*' has no attribute '\w+'
    details: ["attribute '(?P<asked>\\w+)'\\. Did you mean: '(?P<meant>\\w+)'"]
    unless: [tfp-on-keras-3]
    title: Code or a model for Keras 2 is run on a later Keras
    meaning: >-
      TensorFlow now comes with Keras 3, which lacks this; a misspelt name fails alike. Keras 2
      lives on as tf-keras.
    culprits: [keras]
    fix: >-
      Upgrade or port that code. If it goes through tf.keras, tf-keras and this variable also
      serve; code that imports keras itself needs a TensorFlow that came with Keras 2.
    variables: [TF_USE_LEGACY_KERAS=1]
    lookup: keras-2
    follows: [packages.legacy-keras-missing, packages.companion-needs]
    confirmed_by: [packages.keras-mismatch, packages.companion-mismatch]
  - name: keras-2-usage
    phrases:
      - A KerasTensor cannot be used as input to a TensorFlow function
      - Unrecognized keyword arguments passed to
      - Argument(s) not recognized
      - because its parent module
      - has no attribute '_distribute_strategy'
      - has never been called and thus has no defined
      - filepath provided must end in
      - filepath must end in
      - filename must end in
      - Invalid filepath extension for saving
      - Could not locate function
      - it is not a KerasSaveable
      - "Unknown layer: 'TFOpLambda"
      - "Unknown layer: 'SlicingOpLambda"
      - got multiple values for argument
      - TensorFlowTrainer
      - Only input tensors may be passed
      - Sequential' object has no attribute
      - Functional' object has no attribute
      - A KerasTensor is symbolic
    pattern: >-
      A KerasTensor cannot be used as input to a TensorFlow function|Unrecognized keyword arguments
      passed to \w+: \{'(?:groups|time_major|batch_input_shape)'|Argument\(s\) not recognized:
      \{'lr'|its parent module (?:tf_)?keras\.src\.engine|'Variable' object has no attribute
      '_distribute_strategy'|has never been called and thus has no defined (?:in|out)put\.|filepath
      (?:provided )?must end in `?\.(?:keras|weights\.h5)|filename must end in
      `?\.weights\.h5|Invalid filepath extension for saving|Could not locate function
      '(?:mse|mae)'|'keras\.metrics\.\w+' because it is not a KerasSaveable|Unknown layer:
      '(?:TFOpLambda|SlicingOpLambda)'|add_weight\(\) got multiple values for argument
      'shape'|TensorFlowTrainer\.\w+\(\) got an unexpected keyword argument|Only input tensors may
      be passed as positional arguments|'(?:Sequential|Functional)' object has no attribute
      '(?:fit|predict|evaluate)_generator'|\(type KerasLayer\)\. A KerasTensor is symbolic
    title: Code or a model for Keras 2 is run on Keras 3
    meaning: Keras 2 allowed this, and Keras 3 does not. Keras 2 lives on as tf-keras.
    culprits: [keras]
    fix: Port that code or model, or install tf-keras and set this before the import.
    variables: [TF_USE_LEGACY_KERAS=1]
    lookup: keras-2
    follows: [packages.legacy-keras-missing, packages.companion-needs]
  - name: keras-lacks-a-name
    phrases: [No module named, cannot import name, has no attribute]
    pattern: >-
      (?:^|Error: )(?:(?:No module named|cannot import name '\w+' from)
      '(?:tensorflow\.)?keras\.[\w.]+'|module
      'keras\.(?:src|api|backend|utils|preprocessing)[\w.]*' has no attribute)
    details: ["attribute '(?P<asked>\\w+)'\\. Did you mean: '(?P<meant>\\w+)'"]
    unless: [keras-2-module, tfp-on-keras-3, not-a-package]
    title: The code was written for another release of Keras
    meaning: >-
      It asks for a part that the installed one lacks. Keras 3 dropped much of Keras 2, and
      Keras 2.13 moved its private modules. A misspelt name fails alike.
    culprits: [keras]
    fix: >-
      Use the name that this Keras has, upgrade the package that asks, or use the TensorFlow that
      the code was written for.
    lookup: no-typo
    follows: [packages.companion-mismatch, packages.keras-mismatch, python]
    ambiguous: true
    confirmed_by: [packages.keras-mismatch, packages.companion-mismatch]

packages.damaged-files:
  - name: tensorflow-hollow
    phrases:
      - module 'tensorflow' has no attribute
      - No module named 'tensorflow.
      - from 'tensorflow' (unknown location)
    pattern: >-
      module 'tensorflow' has no attribute
      '(?:__version__|version|constant|Tensor|Variable|float32|config|compat|data|function|io|nn|random|keras|matmul|cast|reduce_sum|zeros|ones|convert_to_tensor|test|math|train|dtypes|image|summary|device|lite|string|int32|int64|float64|uint8|Graph|GradientTape|TensorShape|TensorSpec|name_scope|sysconfig|distribute|saved_model|get_logger|executing_eagerly|add|reshape)'|No
      module named 'tensorflow\.(?:python|core|compat|_api|tools|tsl|compiler|python\.(?:tools|platform|util|eager|framework|client))'|from
      'tensorflow' \(unknown location\)
    unless: [partially-initialized]
    title: "`tensorflow` leads to an incomplete copy of TensorFlow"
    meaning: >-
      Every whole release has that. An interrupted install, or removing one of two distributions
      that shared the folder, leaves such a copy. A leftover in the user site, or a local file or
      folder of the same name, also hides a whole one.
    culprits: [tensorflow]
    fix: >-
      This shows which copy it is. Uninstall every TensorFlow, delete what is left there, and
      install one.
    commands: ['{python} -c "import importlib.util as u; print(u.find_spec(''tensorflow''))"']
    follows: [python.shadowing-file, platform.windows-long-paths]
    ambiguous: true
    confirmed_by:
      - packages.overlapping-tensorflows
      - packages.tensorflow-missing
      - python.shadowing-file
      - python.shadowing-path
  - name: tensorflow-misses-its-own
    phrases: [No module named, cannot import name, has no attribute]
    pattern: >-
      (?:No module named|cannot import name '\w+' from|Error: module)
      'tensorflow\.(?:python|core|compiler|tsl|_api)[\w.]*'|ImportError: cannot import name
      '?\w+'?$
    raised_in: '-packages[/\\]+tensorflow(?:_core)?[/\\]'
    title: TensorFlow's install is incomplete, or holds leftover files of another release
    meaning: One of its own files asks for a part that its other files do not have.
    culprits: [tensorflow]
    follows: [python.shadowing-file, platform, packages.numpy-abi, packages.protobuf-mismatch]
    ambiguous: true
    confirmed_by: [packages.overlapping-tensorflows, python.shadowing-path]
  - name: tensorflow-halves-differ
    phrases: [has no attribute, No module named 'tensorflow_core]
    pattern: >-
      module '(?:tensorflow\.python\.)?_?pywrap_tensorflow(?:_internal)?' has no attribute 'TFE?_|No
      module named 'tensorflow_core[\w.]*'
    title: TensorFlow's install is incomplete, or holds leftover files of another release
    meaning: Its Python files, its compiled library and tensorflow-estimator must be of one release.
    culprits: [tensorflow]
    follows: [python.shadowing-file, platform]
    ambiguous: true
    confirmed_by: [packages.overlapping-tensorflows]
  - name: uninstall-interrupted
    severity: warning
    phrases: [Ignoring invalid distribution]
    pattern: Ignoring invalid distribution [-~]{1,2}e?nsorflow
    title: An interrupted pip has left a half-removed TensorFlow behind
    meaning: It renames a folder to start with ~ before it removes it. The install may be incomplete.
    culprits: [tensorflow]
    fix: Delete the leftover folders named ~ensorflow from site-packages, and install TensorFlow again.

packages.tensorflow-missing:
  - name: tensorflow-missing
    phrases: [No module named 'tensorflow', No module named tensorflow]
    pattern: No module named (?:'tensorflow'|tensorflow$)
    title: The Python that ran this has no TensorFlow
    meaning: It was not installed, or into another environment than this script or kernel uses.
    culprits: [tensorflow]
    fix: Activate the environment that has it, or install it with that same Python.
    follows: [packages.no-wheel, platform]
    ambiguous: true
    confirmed_by: [python.wrong-interpreter, python.notebook-kernel, platform.musl]

packages.missing-dependency:
  - name: dependency-missing
    phrases: [No module named]
    pattern: >-
      No module named
      '(?P<module>absl|astunparse|flatbuffers|gast|google\.protobuf|h5py|keras|ml_dtypes|namex|opt_einsum|optree|termcolor|wrapt)'
    title: "{module} is not installed, and TensorFlow needs it"
    meaning: TensorFlow was installed without its dependencies, or that one was removed.
    fix: Install it, in the range that TensorFlow declares. This lists what is missing.
    commands: ["{python} -m pip check"]
    lookup: dependency
  - name: module-missing
    pattern: No module named '(?P<module>[\w.]+)'

packages.no-wheel:
  - name: cuda-package-no-wheel
    phrases: [satisfies the requirement nvidia-, No matching distribution found for nvidia-]
    pattern: >-
      (?:satisfies the requirement|No matching distribution found for)
      (?P<package>nvidia-[a-z-]+-cu\d\d)\S{0,40} extra == .and-cuda
    unless: [no-cuda-extra, index-unreachable]
    title: TensorFlow's CUDA extra cannot be installed on this platform
    meaning: >-
      It needs {package}, and pip finds no wheel of that for here. The extra is for x86-64 Linux,
      with a recent pip.
    culprits: ["{package}", tensorflow]
    fix: Leave out [and-cuda]. This chooses the release and the extra for this machine.
    commands: [tfdoctor plan]
  - name: retired-package
    phrases: ['"tensorflow-gpu" package has been removed']
    title: tensorflow-gpu is retired, and cannot be installed
    meaning: The package `tensorflow` itself has the GPU support.
    culprits: [tensorflow-gpu]
    fix: Install tensorflow. This chooses the release and the extra for this machine.
    commands: [tfdoctor plan]
  - name: no-wheel
    phrases:
      - satisfies the requirement
      - No matching distribution found
      - Unable to find installation candidates
      - no wheels with a matching
      - have a source distribution or wheel
      - is not a supported wheel on this platform
      - no wheels are available with a matching
      - no versions of tensorflow-intel match
      - that satisfy the requirement
      - "-> python[version"
    pattern: >-
      (?:satisf(?:ies|y) the requirement|No matching distribution found for|installation candidates
      for|Distribution `|no versions of|(?=tensorflow\S{1,100}\.whl is not a
      supported|tensorflow\S{0,30} (?:(?:is unusable because|has|have) no wheels|->
      python\[version)))
      (?P<package>tensorflow(?:[-_](?:cpu|gpu|macos|metal|intel|text|addons|io-gcs-filesystem|io|aarch64|decision-forests|directml-plugin))?|tf[-_]nightly)(?![-_][a-z])(?:\[[\w-]+\])?(?:(?:==|
      \()(?P<pin>\d+(?:\.\d+)+))?
    details:
      - '\(from versions: (?P<offered>none)\)'
      - '\(from versions: (?P<oldest>\d[\w.]*)[,)]'
    unless: [index-unreachable, no-cuda-extra]
    title: There is no wheel of {package} for this Python and platform
    meaning: The installer found no matching release that it can use here.
    culprits: ["{package}", python]
    fix: Use a 64-bit Python version that has a wheel. This finds a release that fits.
    commands: [tfdoctor plan]
    lookup: no-wheel
    confirmed_by: [platform.musl]

packages.tensorflow-1-code:
  - name: tensorflow-1-name
    phrases: [module 'tensorflow]
    pattern: >-
      module 'tensorflow(?:(?:_core)?\._api\.v2\.(?:train|nn|summary))?' has no attribute
      '(?P<name>(?:Interactive)?Session|ConfigProto|GPUOptions|GraphDef|GraphKeys|placeholder\w*|(?:get|reset)_default_graph|get_variable|variable_scope|get_collection|(?:global|trainable)_variables\w*|initialize_all_variables|set_random_seed|(?:random|truncated)_(?:normal|uniform)|(?:dis|en)able_eager_execution|app|flags|gfile|logging|layers|log|to_float|py_func|python_io|FixedLenFeature|[A-Z]\w+Optimizer|Saver|rnn_cell|dynamic_rnn|FileWriter|merge_all)'
    title: Code for TensorFlow 1 is run on TensorFlow 2
    meaning: TensorFlow 2 keeps `{name}` only under tf.compat.v1. Reinstalling changes nothing.
    culprits: [tensorflow]
    follows: [python.shadowing-file]
  - name: tensorflow-1-graph
    phrases:
      - tf.placeholder() is not compatible with eager execution
      - tf.gradients is not supported when eager execution is enabled
      - The Session graph is empty
    title: Code for TensorFlow 1's graphs is run in eager mode
    meaning: TensorFlow 2 runs each op at once, so no graph was built.
    culprits: [tensorflow]
  - name: tensorflow-1-contrib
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
    phrases: [has no attribute 'estimator']
    pattern: module 'tensorflow(?:\.compat\.v1)?' has no attribute 'estimator'
    title: The code needs tf.estimator, which TensorFlow has dropped
    meaning: TensorFlow 2.15 is the last that has it.
    culprits: [tensorflow]
    fix: Upgrade that code or port it to Keras. Or use TensorFlow 2.15, on Python 3.9 to 3.11.
    follows: [python.shadowing-file, packages.companion-mismatch]

packages.companion-missing:
  - name: companion-missing
    phrases: [No module named 'tensorflow_]
    pattern: No module named '(?P<package>tensorflow_(?:probability|hub|text|addons|io|datasets))'
    title: The Python that ran this has no {package}
    meaning: It is a package of its own, and does not come with TensorFlow.
    culprits: ["{package}"]
    fix: Install it with that same Python. Its newest release may not fit, so find one that does.
    commands: ["tfdoctor plan {package}"]
