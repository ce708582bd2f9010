#!/bin/sh
# Usage: ./submit.sh [SHARDS]. Running it again with the same number resumes.
set -eu
cd "$(dirname "$0")"
shards=${1:-4}

array=$(sbatch --parsable --array="1-$shards" shard.sbatch "$shards")
# afterany: a shard that stopped early still has results, and the report shows the rest as unjudged.
sbatch --dependency="afterany:${array%%;*}" report.sbatch
