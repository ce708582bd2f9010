#!/bin/sh
#SBATCH --job-name=ntbench-shard
#SBATCH --output=shard-%a.log
#SBATCH --cpus-per-task=1
#SBATCH --mem=1G

# With exec, Slurm's signal at the time limit reaches ntbench, which saves the calls in flight.
exec ntbench run --shard "$SLURM_ARRAY_TASK_ID/$1"
