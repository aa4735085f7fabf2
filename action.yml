name: Mantic
description: Fails a pull request whose tests would miss a fault in the lines that it changes.

inputs:
  args:
    description: More arguments for `cargo mantic`, split at spaces.
    default: --workspace
  directory:
    description: The folder of the Cargo workspace.
    default: .
  artifact:
    description: The name under which the reports are uploaded.
    default: mantic-report

runs:
  using: composite
  steps:
    - run: '"$GITHUB_ACTION_PATH/.github/action/install"'
      shell: bash
      env:
        REPOSITORY: ${{ github.action_repository }}
        REF: ${{ github.action_ref }}

    - run: '"$GITHUB_ACTION_PATH/.github/action/audit"'
      shell: bash
      working-directory: ${{ inputs.directory }}
      env:
        ARGS: ${{ inputs.args }}
        BASE: ${{ github.event.pull_request.base.sha }}

    - uses: actions/upload-artifact@v7
      if: ${{ !cancelled() }}
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/mantic
