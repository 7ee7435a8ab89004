# schema.py says what each key means.
import.companion-failed:
  - name: keras-unimportable
    phrases: [Keras cannot be imported]
    title: "`tf.keras` cannot be imported"
    meaning: >-
      Keras is missing or of the wrong generation, its back end is not installed, or
      TF_USE_LEGACY_KERAS is set without tf-keras.
    culprits: [keras]
    fix: "`import keras` shows the real error."
    follows: [packages, python]
    ambiguous: true
