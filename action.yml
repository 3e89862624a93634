name: warpfit check
description: Stops a CUDA launch regression, with no GPU. For Debian and Ubuntu runners.
inputs:
  files:
    description: The binaries, logs or folders to check, one a line; * and ** are expanded
    required: true
  rules:
    description: A TOML file of rules (default, with no other rule, is warpfit.toml)
    required: false
  baseline:
    description: A saved baseline to compare with
    required: false
  options:
    description: More arguments of warpfit check, one a line, such as --gpu=t4,a100
    required: false
runs:
  using: composite
  steps:
    - name: Check the kernels
      shell: bash
      env:
        FILES: ${{ inputs.files }}
        RULES: ${{ inputs.rules }}
        BASELINE: ${{ inputs.baseline }}
        OPTIONS: ${{ inputs.options }}
      run: '"$GITHUB_ACTION_PATH/scripts/github-check"'
