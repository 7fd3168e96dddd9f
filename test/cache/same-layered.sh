#!/bin/sh
# As same.sh, and fails unless state.h comes from the cache in the end.
sh "$(dirname "$0")/same.sh" "$@" || exit 1
cuda2ir "$@" --time-trace=trace.json >/dev/null 2>&1
! grep -q 'state.h"},"cat":"Source"' trace.json
