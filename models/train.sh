#!/bin/sh
# Makes the bundled checkpoint: train.sh SOURCE TARGET OUT. Run it again to go on after a stop.
set -eu
source=$1 target=$2 out=$3

train() {
  detector train --source "$source" --target "$target" --resume \
    --hold-out cmv,l2r-entertainment,l2r-finance,l2r-religious,m4-bulgarian,reuters,squad "$@"
}

train --out "$out-first" --max-steps 400 --plainest-of 1 --lowercase-share 0.15
train --out "$out" --max-steps 400 --plainest-of 3 --lowercase-share 0.3 \
  --from "$out-first" --parent-share 0.5 --seed 1 --warmup-steps 20 --decay-from 150
train --out "$out/other-languages" --max-steps 130 --plainest-of 1 --lowercase-share 0.15 \
  --encoder FacebookAI/xlm-roberta-base --revision e73636d4f797dec63c3081bb6ed5c7b0bb3f2089 \
  --other-language-share 0.3 --probe-pairs 2500 --validation-pairs 400 --validate-every 100
