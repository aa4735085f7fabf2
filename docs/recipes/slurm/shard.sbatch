#!/usr/bin/env bash
#SBATCH --job-name=mantic-shard
#SBATCH --cpus-per-task=2
#SBATCH --time=2:00:00
set -euo pipefail

folder=$1
shift

# On the node's own disk. Audits that share a target directory would take turns.
CARGO_TARGET_DIR=$(mktemp -d)
export CARGO_TARGET_DIR
trap 'rm -rf "$CARGO_TARGET_DIR"' EXIT

# The array's number keeps an earlier run's shard from standing in for one that fails.
status=0
cargo mantic "$@" --jobs "$SLURM_CPUS_PER_TASK" \
    --shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT" \
    -o "$folder/shards-$SLURM_ARRAY_JOB_ID/$SLURM_ARRAY_TASK_ID" || status=$?

# Survivors, timeouts and code that was not judged are for the merge.
case $status in
    2 | 3 | 7) ;;
    *) exit "$status" ;;
esac
