#!/usr/bin/env bash
# `rate.sh WEFT [JOBS]` times no-op jobs, with the journal on, here and on two nodes of Slurm, with
# four slots each time. Run it under tests/slurm/cluster.sh. The time on Slurm includes starting
# and ending the workers, but not the wait for the allocation.
set -euo pipefail
weft=$(realpath "$1")
jobs=${2:-20000}
[[ ${SLURM_JOB_ID-} ]] || exec salloc --quiet -N2 -n4 "$0" "$@"

cd "$(mktemp -d)"
trap 'rm -r "$PWD"' EXIT
seq "$jobs" >inputs

rate() {
  local start=${EPOCHREALTIME//[!0-9]/}
  "$weft" "$@" --joblog log /usr/bin/true :::: inputs || return
  local end=${EPOCHREALTIME//[!0-9]/}
  (($(wc -l <log) == jobs + 1)) && echo $((jobs * 1000000 / (end - start)))
}
here=$(rate -j4)
slurm=$(rate --slurm '')
echo "here $here jobs/s, on Slurm $slurm jobs/s: $((100 * slurm / here))%"
