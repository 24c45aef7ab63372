#!/bin/sh
# Makes the bundled checkpoint: train.sh SOURCE.gz TARGET OUT [FLAGS]. Run it again to go on after a stop.
# FLAGS go to every stage and have the last word; --max-steps 1 gives a rehearsal.
set -eu
source=$1 target=$2 out=$3
shift 3

train() {
  detector train --source "$source" --target "$target" --resume \
    --hold-out cmv,l2r-entertainment,l2r-finance,l2r-religious,m4-bulgarian,reuters,squad "$@"
}

train --out "$out-english-1" --max-steps 400 --plainest-of 1 --lowercase-share 0.15 "$@"
train --out "$out-english-2" --max-steps 400 --plainest-of 3 --lowercase-share 0.3 \
  --from "$out-english-1" --parent-share 0.5 --seed 1 --warmup-steps 20 --decay-from 150 "$@"
train --out "$out" --max-steps 601 --contrastive-weight 0.1 --target-batch-size 2 \
  --from "$out-english-2" --parent-share 0.4 --seed 2 --learning-rate 4e-4 --decay-from 200 "$@"

train --out "$out-other-1" --max-steps 130 --plainest-of 1 --lowercase-share 0.15 \
  --encoder FacebookAI/xlm-roberta-base --revision e73636d4f797dec63c3081bb6ed5c7b0bb3f2089 \
  --other-language-share 0.3 --probe-pairs 2500 --validation-pairs 400 --validate-every 100 "$@"
# This checkpoint never scores English, so the one held-out language validates it.
gzip -dc "$source" | grep '"domain": *"m4-bulgarian"' >"$out-bulgarian.jsonl"
train --out "$out/other-languages" --max-steps 550 --contrastive-weight 0.1 --target-batch-size 2 \
  --from "$out-other-1" --seed 1 --learning-rate 5e-4 --warmup-steps 20 --decay-from 200 \
  --other-language-share 0.2 --plainest-of 3 --lowercase-share 0.3 \
  --val "$out-bulgarian.jsonl" --validate-every 1000 "$@"
