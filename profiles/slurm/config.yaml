# snakemake --workflow-profile profiles/slurm; see docs/guides/cluster.md.
# It takes the place of profiles/default, whose `cpus` would cap the cluster at this machine's cores.
__definitions__:
  - import re, subprocess
  - slurm = subprocess.getoutput("scontrol show config")
  - ages = re.findall(r"MinJobAge\s*=\s*(\d+)", slurm)
  - forgets_soon = bool(ages) and 0 < int(ages[0]) < 300
  - has_accounts = "accounting_storage/slurmdbd" in slurm
__use_yte__: true

executor: slurm
jobs: 100
local-cores: 2
retries: 3 # a job that is cancelled or out of time goes on from its checkpoint
slurm-requeue: true # the plugin leaves a preempted job to Slurm, and waits for it
latency-wait: 60
# The plugin asks up to 180 s apart, and waits for ever for a job that squeue has forgotten. But it
# also waits for one that sacct calls "CANCELLED by 1234", so sacct serves only where it must.
slurm-status-command: ?"sacct" if forgets_soon and has_accounts else "squeue"

# Add slurm_account and slurm_partition here if your cluster wants them. runtime is in minutes.
# A job asks for as many CPUs as its rule has threads.
default-resources:
  mem_mb: 2000
  runtime: 30
set-resources:
  train_parser: {mem_mb: 3000, runtime: 60}
  binarize_trees: {mem_mb: 2000, runtime: 60}
  subset_vectors: {mem_mb: 4000, runtime: 120} # enough for an encoder
  train_run: {mem_mb: 3000, runtime: 240}
  summarize: {mem_mb: 3000, runtime: 60}

# As in profiles/default.
scheduler: greedy
keep-going: true
quiet: [host, reason]
rerun-triggers: mtime
drop-metadata: true
ignore-incomplete: true
keep-incomplete: true
nolock: true
