#!/usr/bin/env bash
# complete.sh SCRIPT LINE: prints what bash's completion offers at the end of LINE.
# shellcheck disable=SC1090
source "$1"
COMP_LINE=$2 COMP_POINT=${#2}
read -r _ _ _ _ function program < <(complete -p "${2%% *}")
"$function" "$program" "${2##* }"
echo "$2: ${COMPREPLY[*]}."
