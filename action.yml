name: Mantic
description: Fails a pull request that adds a fault which the tests would miss.

inputs:
  args:
    description: More arguments for `cargo mantic`, split at spaces.
    default: --workspace
  known:
    description: >-
      Audits the whole workspace, and fails only on new survivors. Either `base`, which audits the
      pull request's base first, or the path of an earlier report.json. Without it, every survivor
      in the changed lines fails.
    default: ""
  directory:
    description: The directory of the Cargo workspace.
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
        KNOWN: ${{ inputs.known }}
        BASE: ${{ github.event.pull_request.base.sha }}

    - uses: actions/upload-artifact@v7
      if: ${{ !cancelled() }}
      with:
        name: ${{ inputs.artifact }}
        path: ${{ runner.temp }}/mantic
