# Fails a pull request that adds a survivor. Copy it to .github/workflows/.
name: Mantic

on: pull_request

permissions:
  contents: read
  security-events: write # for the SARIF upload
  actions: read # for the same, in a private repository

jobs:
  audit:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      # This checks out the pull request merged into its base. The first parent is that base.
      - uses: actions/checkout@v5
        with:
          fetch-depth: 2

      - uses: actions/cache/restore@v5
        id: cache
        with:
          path: &cached |
            ~/.cargo/.crates.toml
            ~/.cargo/.crates2.json
            ~/.cargo/bin/cargo-mantic
            ~/.cargo/registry
            target/mantic
          key: mantic-${{ runner.os }}-${{ hashFiles('**/Cargo.lock') }}-${{ github.sha }}
          restore-keys: mantic-${{ runner.os }}-${{ hashFiles('**/Cargo.lock') }}-

      - run: cargo install --locked cargo-mantic

      # The base's survivors are the known ones. Its annotations and summary are not wanted.
      # If the base's tests fail, there is no report, and the next step fails.
      - name: Audit the base
        run: |
          git checkout --quiet HEAD^1
          GITHUB_STEP_SUMMARY=/dev/null cargo mantic --workspace -o "$RUNNER_TEMP/base" >/dev/null || true
          git checkout --quiet "$GITHUB_SHA"

      # This also annotates the pull request, and writes the job's summary.
      - run: cargo mantic --workspace --known "$RUNNER_TEMP/base" -o "$RUNNER_TEMP/mantic"

      # The rest matters most when the audit has failed.
      - uses: actions/cache/save@v5
        if: ${{ !cancelled() && steps.cache.outputs.cache-hit != 'true' }}
        with:
          path: *cached
          key: ${{ steps.cache.outputs.cache-primary-key }}

      - uses: actions/upload-artifact@v7
        id: report
        if: ${{ !cancelled() }}
        with:
          name: mantic-report
          path: ${{ runner.temp }}/mantic

      # Drop this step where code scanning is not turned on.
      - uses: github/codeql-action/upload-sarif@v4
        if: ${{ !cancelled() && steps.report.outputs.artifact-id != '' }}
        with:
          sarif_file: ${{ runner.temp }}/mantic/report.sarif
          category: mantic
