#!/bin/sh
#SBATCH --job-name=ntbench-report
#SBATCH --output=report.log
#SBATCH --cpus-per-task=1
#SBATCH --mem=1G
set -e

ntbench merge
ntbench report --format json >report.json
ntbench report
