#!/usr/bin/env bash
# Usage: one_node_slurm.sh COMMAND...
# Runs COMMAND beside a one-node Slurm on loopback, then stops that Slurm. Needs root, and Debian's
# slurm-wlm and munge. Its configuration, key, sockets and state are in a temporary folder, and its
# ports are free ones, so an existing Slurm is left alone.
set -euo pipefail

home=$(mktemp -d /tmp/slurm.XXXXXX)
chmod 755 "$home"
export SLURM_CONF=$home/slurm.conf
started=()

stop() {
    if ((${#started[@]} == 3)); then
        scancel --user="$(id -un)" || true
        for _ in {1..30}; do [[ $(squeue --noheader) ]] && sleep 1 || break; done
    fi
    for ((i = ${#started[@]} - 1; i >= 0; i--)); do
        kill "${started[i]}" && wait "${started[i]}" || true
    done
    rm -rf "$home"
}
trap stop EXIT

read -r controller_port node_port < <(python3 -c '
import socket
sockets = [socket.create_server(("127.0.0.1", 0)) for _ in range(2)]
print(*(each.getsockname()[1] for each in sockets))')
host=$(hostname -s)
mkdir "$home/state" "$home/spool"
cat >"$SLURM_CONF" <<CONF
ClusterName=sentitree-test
SlurmctldHost=$host(127.0.0.1)
SlurmctldPort=$controller_port
SlurmdPort=$node_port
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
SlurmUser=root
AuthInfo=socket=$home/munge.socket
StateSaveLocation=$home/state
SlurmdSpoolDir=$home/spool
SlurmctldPidFile=$home/slurmctld.pid
SlurmdPidFile=$home/slurmd.pid
PlugStackConfig=$home/plugstack.conf
ProctrackType=proctrack/linuxproc
TaskPlugin=task/none
MpiDefault=none
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SlurmdParameters=config_overrides
ReturnToService=2
NodeName=$host NodeAddr=127.0.0.1 CPUs=8 RealMemory=8000
PartitionName=test Nodes=ALL Default=YES MaxTime=INFINITE State=UP
CONF

# Snakemake's plugin hides SLURM_CONF from srun, which would then look for another Slurm.
mkdir "$home/bin"
printf '#!/bin/sh\nSLURM_CONF=%q exec %q "$@"\n' "$SLURM_CONF" "$(command -v srun)" >"$home/bin/srun"
chmod +x "$home/bin/srun"
PATH=$home/bin:$PATH

mungekey --create --keyfile="$home/munge.key"
munged --foreground --force --key-file="$home/munge.key" --socket="$home/munge.socket" \
    --pid-file="$home/munged.pid" --seed-file="$home/munged.seed" &>"$home/munged.log" &
started+=($!)
for _ in {1..50}; do [[ -S $home/munge.socket ]] || sleep 0.2; done
slurmctld -D &>"$home/slurmctld.log" &
started+=($!)
slurmd -D -N "$host" &>"$home/slurmd.log" &
started+=($!)

for _ in {1..60}; do
    if [[ $(sinfo --noheader --format=%T) == idle ]]; then
        "$@"
        exit
    fi
    sleep 1
done
tail "$home"/*.log >&2
echo "error: Slurm did not start" >&2
exit 1
