# schema.py says what each key means.
program.own-mistake:
  - name: name-misspelt
    title: No release of {library} has {name}
    meaning: It is in none from {releases}, so no install will help.
    notes: ["The nearest name is {meant}."]
    culprits: [program]
    fix: Correct that line.
    edits: ["{meant}  # in place of {name}"]
    follows: [python.shadowing-file]
  - name: module-misspelt
    title: "{module} is most likely a slip for {meant}"
    meaning: Do not install a package of the misspelt name, since anyone may have published it.
    culprits: [program]
    fix: Correct that line.
    edits: ["import {meant}  # in place of {module}"]

program.optimizer-reused:
  - name: optimizer-of-other-variables
    phrases: [can only be called for the variables it was originally built with]
    title: An optimizer gets variables that it was not built for
    meaning: >-
      In Keras 3, one that was read from a .h5 file cannot go on training. Nor can one serve a second
      model, or layers that were unfrozen since.
    culprits: [keras]
    fix: >-
      Make a new optimizer for each model, and compile again after loading or unfreezing. Its
      momentum then starts afresh.
    code: ["model.compile(optimizer=keras.optimizers.Adam(), loss=...)"]

program.not-a-number:
  - name: loss-is-nan
    severity: warning
    phrases: ["loss: nan"]
    pattern: "- loss: nan\\b"
    title: The loss is not a number, so the model has stopped learning
    meaning: The data has a NaN, the learning rate is too high, or the labels do not suit the loss.
    culprits: [program]
    fix: Look at the data first. If it is sound, the second line names the first op that gives a NaN.
    code: ["assert np.isfinite(x).all() and np.isfinite(y).all()", "tf.debugging.enable_check_numerics()"]
    survivable: true

program.windows-line-ends:
  - name: carriage-return
    phrases:
      - command not found
      - No such file or directory
      - bad interpreter
      - Batch script contains DOS line breaks
    pattern: >-
      \\r'(?:: command not found|: (?:\[Errno 2\] )?No such file or directory)|\^M: bad
      interpreter|Batch script contains DOS line breaks
    title: A script or a list of files has Windows line ends
    meaning: The last word of each line then ends in a carriage return, which shows as \r or ^M.
    culprits: [program]
    fix: Run `dos2unix` on it, or save it with Unix line ends. This lists such files here.
    commands: ["file * | grep CRLF"]

program.lacks-input:
  - name: download-failed
    phrases: [URL fetch failure, urlopen error, "HTTP Error", Max retries exceeded with url]
    pattern: >-
      URL fetch failure|URLError: <urlopen error|HTTPError: HTTP Error
      \d+|ConnectionError:.{0,200}?Max retries exceeded with url
    unless: [index-unreachable, no-certificates]
    title: The program fails to download a file
    meaning: The address is gone, the machine has no way out, or Python lacks the certificates.
    culprits: [network]
    fix: >-
      Fetch the file elsewhere, or from its new address, and put it where the program keeps it.
      Keras's are in ~/.keras. Behind a proxy, set HTTPS_PROXY.
    commands: ["{python} -c \"import urllib.request as r; print(r.getproxies())\""]
  - name: no-certificates
    phrases: [CERTIFICATE_VERIFY_FAILED]
    title: A download fails, since this Python does not trust the server's certificate
    meaning: It has no certificates, as python.org's on a Mac at first, or a proxy signs with its own.
    culprits: [certificates]
    fix: Set SSL_CERT_FILE to the file that this prints, or to your proxy's bundle.
    commands: ["{python} -m pip install certifi", "{python} -m certifi"]
  - name: model-file-missing
    phrases:
      - SavedModel file does not exist at
      - No file or directory found at
      - "File not found: filepath"
      - unable to open file
      - Failed to find any matching files for
      - Failed to get matching files on
      - "ValueError: Could not open"
      - Couldn't find trained model at
      - No such file or directory
    pattern: >-
      SavedModel file does not exist at|No file or directory found at|File not found:
      filepath|Failed to get matching files on|unable to open file: name = .{0,400}?errno = 2,|Failed to find any matching files
      for|ValueError: Could not open '[^']*\.tflite'|Couldn't find trained model at|\.(?:pb|index|meta|data-\d+-of-\d+); No such file or
      directory|No such file or directory: '[^']{0,300}\.(?:h5|hdf5|pb|tflite|keras|ckpt|weights)'
    unless: [graph-is-newer]
    title: The model's file is not where the program looks for it, or cannot be opened
    meaning: >-
      It was not downloaded, or the path is relative to another folder. A .keras file gives this
      too, if another release of Keras wrote it. On Windows, so may a path that is not plain ASCII.
    culprits: [program]
    fix: Supply that file, or start in the folder that the program expects. This shows the present one.
    code: ["import os; print(os.getcwd())"]
    follows: [program.lacks-input]
  - name: data-file-missing
    phrases: [No such file or directory]
    pattern: >-
      FileNotFoundError: \[Errno 2\] No such file or directory:
      '(?![^']{0,300}-packages)[^']{0,300}\.(?:np[yz]|[ct]sv|mat|pkl|pickle|tfrecords?|jpe?g|png|wav|parquet)'
    title: A data file, or the folder that it is written to, is not where the program looks
    meaning: It was not downloaded or made yet, or the path is relative to another folder.
    culprits: [program]
    fix: Supply it, or start in the folder that the program expects. This shows the present one.
    code: ["import os; print(os.getcwd())"]
    follows: [program.lacks-input, packages.build-failed]
  - name: model-file-broken
    phrases:
      - file signature not found
      - "truncated file: eof"
      - "Mmap of"
      - Model provided has model identifier
      - Error parsing message
      - not an sstable
      - Truncated message
      - File is not a zip file
      - Read less bytes than requested
      - Read fewer bytes than requested
      - Checksum does not match
      - Compressed file ended before
      - pickle data was truncated
      - invalid load key
    pattern: >-
      file signature not found|truncated file: eof|Mmap of '[^']*' (?:at offset \S+ )?failed|Model provided has model
      identifier|(?:DecodeError|\.pb'): (?:Error parsing|Truncated) message|pickle data was truncated|invalid load key|not an sstable|BadZipFile: File is not a zip file|Read (?:less|fewer) bytes than
      requested|Checksum does not match: stored|Compressed file ended before
    title: The model's file is incomplete, or not of the format that the program expects
    meaning: >-
      A download broke off, or a clone has only Git LFS's pointer to it. An old Keras also takes a
      .keras file for HDF5.
    culprits: [program]
    fix: >-
      This line shows its first bytes. If it is cut short, download it again. If it is a pointer,
      run `git lfs pull` in the clone.
    code: ['print(open(path, "rb").read(60))']
  - name: only-weights
    phrases: [No model found in config file, No model config found in the file, Cannot create group in read]
    title: The file has only the model's weights, and load_model needs the whole model
    meaning: It was written by save_weights, or by a checkpoint with save_weights_only.
    culprits: [program]
    fix: Build the model from its code, and load the weights into it.
    code: ["model.load_weights(path)"]
  - name: no-standard-output
    phrases: ["'NoneType' object has no attribute 'write'", "'NoneType' object has no attribute 'flush'"]
    title: The program most likely has no standard output, and Keras's progress bar writes to it
    meaning: In a windowed program, of pythonw or PyInstaller, sys.stdout is None.
    culprits: [program]
    fix: Pass verbose=0, or give it one at the start.
    code: ['sys.stdout = sys.stderr = open(os.devnull, "w")']
  - name: hub-cache-empty
    phrases: ["contains neither 'saved_model.pb' nor", Missing implementation that supports, tfhub_module.pb]
    pattern: >-
      contains neither 'saved_model\.pb' nor|Missing implementation that supports:
      loader\(\*\('|tfhub_module\.pb [:;] (?:No such file|The system cannot find)
    notes: [A model in TensorFlow 2's format fails alike in hub.Module. It takes hub.load.]
    title: TensorFlow Hub's copy of the model is incomplete
    meaning: It lies in the temporary folder, where a download broke off or the system has cleaned up.
    culprits: [tensorflow-hub]
    fix: Delete the folder that the message names, and give the cache a lasting place.
    variables: [TFHUB_CACHE_DIR=tfhub-cache]
  - name: nothing-to-serve
    phrases: [found under base path]
    pattern: No versions of servable \S+ found under base path
    title: TensorFlow Serving finds no version of the model
    meaning: It looks for numbered folders under the base path, each with a saved_model.pb.
    culprits: [program]
    fix: Put the SavedModel in a subfolder named 1. In a container, mount its parent at that path.
    code: ['tf.saved_model.save(model, "models/my_model/1")']
  - name: git-lfs
    phrases: [over its data quota, exceeded its LFS budget, "'lfs' is not a git command"]
    title: Git LFS cannot fetch the model's files
    meaning: It is not installed, or the repository has used up its quota.
    culprits: [git-lfs]
    fix: Install git-lfs. If the quota is used up, get those files from the project's releases.
    commands: [conda install --channel conda-forge git-lfs, git lfs pull]
  - name: cannot-write
    phrases: [Read-only file system, Permission denied]
    pattern: "Error: \\[Errno (?:30\\] Read-only file system|13\\] Permission denied)"
    unless: [no-right-to-install]
    title: The program may not use a file or a folder that it needs
    meaning: It belongs to another user, is read-only in a container, or is a folder and not a file.
    culprits: [permissions]
    fix: Point it at a folder of your own. In a container, bind a writable one. This shows who you are.
    commands: [whoami]
  - name: file-lock
    phrases: [unable to lock file]
    title: HDF5 cannot lock the model's file
    meaning: The file system has no locks, as some network ones, or another process has it open.
    culprits: [HDF5_USE_FILE_LOCKING]
    fix: Unless another process writes it, turn the locks off.
    variables: [HDF5_USE_FILE_LOCKING=FALSE]
