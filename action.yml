name: tfdoctor
description: Gate a TensorFlow environment or image, or check that a requirements file can work.
inputs:
  command:
    description: check, or plan for a requirements file.
    default: check
  python:
    description: The interpreter or environment to examine. By default, `python` on PATH.
    default: ""
  via:
    description: A prefix that enters an image, such as `docker run --rm my-image`.
    default: ""
  require:
    description: For check, what must be verified, such as `works,tensorflow>=2.15`.
    default: ""
  requirements:
    description: For plan, the requirements file.
    default: requirements.txt
  arguments:
    description: Further arguments, one to a line.
    default: ""
runs:
  using: composite
  steps:
    - shell: bash
      # As variables, so that no input is read as shell code.
      env:
        INPUT_COMMAND: ${{ inputs.command }}
        INPUT_PYTHON: ${{ inputs.python }}
        INPUT_VIA: ${{ inputs.via }}
        INPUT_REQUIRE: ${{ inputs.require }}
        INPUT_REQUIREMENTS: ${{ inputs.requirements }}
        INPUT_ARGUMENTS: ${{ inputs.arguments }}
      run: |
        # In an environment of its own, which leaves the examined one as it is.
        doctor="$RUNNER_TEMP/tfdoctor"
        if [ ! -d "$doctor" ]; then
          pipx_python="$(pipx environment --value PIPX_DEFAULT_PYTHON 2>/dev/null || true)"
          "${pipx_python:-python3}" -m venv "$doctor"
          "$doctor/bin/python" -m pip install --quiet "$GITHUB_ACTION_PATH"
        fi
        words=("$INPUT_COMMAND" --format github)
        [ "$INPUT_COMMAND" != plan ] || words+=(-r "$INPUT_REQUIREMENTS")
        [ -z "$INPUT_PYTHON" ] || words+=(--python "$INPUT_PYTHON")
        [ -z "$INPUT_VIA" ] || words+=(--via "$INPUT_VIA")
        [ -z "$INPUT_REQUIRE" ] || words+=(--require "$INPUT_REQUIRE")
        while IFS= read -r word; do
          [ -z "$word" ] || words+=("$word")
        done <<< "$INPUT_ARGUMENTS"
        "$doctor/bin/tfdoctor" "${words[@]}"
