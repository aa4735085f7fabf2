#!/usr/bin/env bash
#SBATCH --job-name=mantic-merge
#SBATCH --time=0:10:00
set -euo pipefail

folder=$1
array=$2
cargo mantic merge "$folder/shards-$array"/* -o "$folder"
