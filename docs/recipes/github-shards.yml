# Audits the whole workspace each night, on four machines. Copy it to .github/workflows/.
name: Mantic, whole workspace

on:
  schedule:
    - cron: "17 3 * * *"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  shard:
    runs-on: ubuntu-latest
    timeout-minutes: 120
    strategy:
      fail-fast: false
      matrix:
        shard: [0, 1, 2, 3]
    steps:
      - uses: actions/checkout@v5

      - uses: actions/cache@v5
        with:
          path: |
            ~/.cargo/registry
            target/mantic
          key: mantic-shard-${{ matrix.shard }}-${{ hashFiles('**/Cargo.lock') }}-${{ github.sha }}
          restore-keys: mantic-shard-${{ matrix.shard }}-${{ hashFiles('**/Cargo.lock') }}-

      - run: cargo install --locked cargo-mantic

      - name: Audit one shard
        env:
          SHARD: ${{ matrix.shard }}/${{ strategy.job-total }}
        run: |
          status=0
          cargo mantic --workspace --shard "$SHARD" -o "$RUNNER_TEMP/mantic" || status=$?
          # Survivors, timeouts and code that was not judged are for the merge.
          case $status in 2 | 3 | 7) ;; *) exit "$status" ;; esac

      - uses: actions/upload-artifact@v7
        with:
          name: mantic-shard-${{ matrix.shard }}
          path: ${{ runner.temp }}/mantic/report.json

  merge:
    needs: shard
    runs-on: ubuntu-latest
    steps:
      - run: cargo install --locked cargo-mantic

      - uses: actions/download-artifact@v8
        with:
          pattern: mantic-shard-*
          path: shards

      # This needs no checkout. It also writes the annotations and the job's summary.
      - run: cargo mantic merge shards/* --min-score 80 -o report

      - uses: actions/upload-artifact@v7
        if: ${{ !cancelled() }}
        with:
          name: mantic-report
          path: report
