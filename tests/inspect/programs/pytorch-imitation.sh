#!/bin/sh
# pytorch-imitation.sh CALL FILE PLAIN CHECKED logs one operator, as the recorder does for PyTorch.
# FILE gets CHECKED in the runs that check operators, and else PLAIN. Any fix mends the operator.
set -eu

log() {
    echo "$*" | tr ' ' '\t' >>"$ULPSCOPE_RECORDING/log"
}

log loaded pytorch
if [ -z "${ULPSCOPE_OPERATORS-}" ]; then
    echo "$3" >"$2"
    exit
fi
call=$1
case $call:${ULPSCOPE_PYTHON_SETTING-} in
*flags:*fp32_precision*) exit 1 ;; # torch.backends.cudnn.flags() refuses the newer switches
*:?*) call="${call%% *} error=1e-6" ;;
esac
log loaded operators 2.11.0
log operator 1-1 "$call" file=a.py line=3 gpu=1 count=100 shapes=10x10 size=10 spread=10 \
    peak_size=1 peak_spread=1 type=float32 epsilon=1.19e-7 tiny=1e-38
log calls 1
echo "$4" >"$2"
