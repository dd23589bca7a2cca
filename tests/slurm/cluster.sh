#!/usr/bin/env bash
# `cluster.sh COMMAND...` runs a command beside a Slurm cluster of its own: nodes n1 and n2, each
# with two CPUs, 1000 MB and two pretended GPUs, and no accounting database. It has its own network
# and processes, so it reaches nothing else, and nothing of it outlives the command.
# `cluster.sh` alone only checks that this is possible, and if not prints the reason.
set -euo pipefail
PATH=$PATH:/usr/sbin:/sbin
isolated=(unshare --net --pid --fork --kill-child --mount-proc)

if (($# == 0)); then
  for program in slurmctld slurmd sbatch munged ip; do
    command -v $program >/dev/null ||
      { echo "there is no $program: install slurm-wlm, munge and iproute2" && exit 1; }
  done
  ((EUID == 0)) || { echo "slurmd must be started by root" && exit 1; }
  exec "${isolated[@]}" true 2>&1
fi

if (($$ != 1)); then
  CLUSTER_DIR=$(mktemp -d)
  export CLUSTER_DIR
  trap 'rm -rf "$CLUSTER_DIR"' EXIT
  "${isolated[@]}" bash "$0" "$@"
  exit
fi

dir=$CLUSTER_DIR
host=$(hostname -s)
unset "${!SLURM_@}" "${!SBATCH_@}"
export SLURM_CONF=$dir/slurm.conf
ip link set lo up
ip address add 127.0.0.2/8 dev lo # Names resolve only if there is an address besides 127.0.0.1.
mkdir "$dir"/{state,n1,n2}
ln -s /dev/null "$dir/gpu0"
ln -s /dev/zero "$dir/gpu1"
echo "Name=gpu File=$dir/gpu[0-1]" >"$dir/gres.conf"
cat >"$SLURM_CONF" <<END
ClusterName=weft
SlurmctldHost=$host(127.0.0.1)
SlurmUser=root
AuthInfo=socket=$dir/munge.sock
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
StateSaveLocation=$dir/state
SlurmdSpoolDir=$dir/%n
SlurmctldPidFile=$dir/ctld.pid
SlurmdPidFile=$dir/%n.pid
SlurmdParameters=config_overrides
ProctrackType=proctrack/linuxproc
SchedulerParameters=batch_sched_delay=0,sched_min_interval=0,sched_interval=1
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU_Memory
DefMemPerCPU=100
GresTypes=gpu
NodeName=DEFAULT CPUs=2 RealMemory=1000 Gres=gpu:2
NodeName=n1 NodeHostname=$host NodeAddr=127.0.0.1 Port=17001
NodeName=n2 NodeHostname=$host NodeAddr=127.0.0.1 Port=17002
PartitionName=p Nodes=ALL Default=YES State=UP
END

await() {
  until "$@" 2>/dev/null; do
    ((SECONDS < 60)) || { echo "the cluster did not start" && tail "$dir"/*.log && exit 1; } >&2
    sleep 0.05
  done
}
listening() { [[ $(ss -Hltn "sport = :$1") ]]; }
nodes_idle() { [[ $(sinfo --noheader --format='%D %t') == '2 idle' ]]; }

(umask 077 && head -c 128 /dev/urandom >"$dir/munge.key")
munged --foreground --force --key-file="$dir/munge.key" --socket="$dir/munge.sock" \
  --pid-file="$dir/munge.pid" --seed-file="$dir/munge.seed" &>"$dir/munge.log" &
await test -S "$dir/munge.sock"
slurmctld -D &>"$dir/ctld.log" &
await listening 6817
for node in n1 n2; do slurmd -D -N $node &>"$dir/$node.log" & done
await nodes_idle
"$@"
