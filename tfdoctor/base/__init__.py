"""What any layer may use: errors, text, shells, privacy and wording. It knows no TensorFlow."""
