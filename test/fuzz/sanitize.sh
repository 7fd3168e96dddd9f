#!/usr/bin/env bash
# Builds the unit tests or the fuzzer with ASan and UBSan, and runs them. `./dev` calls this.
#
#   sanitize.sh LLVM TOOLKIT sanitize [--runtime-only]
#   sanitize.sh LLVM TOOLKIT fuzz [--runtime-only] [PARSER...] [LIBFUZZER-FLAG...]
set -euo pipefail

here=$(cd "$(dirname "${BASH_SOURCE[0]}")" && pwd)
root=${here%/test/fuzz}
llvm=$1 toolkit=$2 job=$3
shift 3
build=$root/build-sanitize
runtime_only=OFF
parsers=() flags=()
for word; do
  case $word in
  --runtime-only) runtime_only=ON ;;
  -*) flags+=("$word") ;;
  *) parsers+=("$word") ;;
  esac
done

# LLVM's own code is not instrumented, so it would not lift the poison that its inline allocators lay.
export ASAN_OPTIONS=allow_user_poisoning=0 UBSAN_OPTIONS=print_stacktrace=1
export ASAN_SYMBOLIZER_PATH=$llvm/bin/llvm-symbolizer

compile() {
  local checks="-fsanitize=address,undefined,fuzzer-no-link -fno-sanitize-recover=all"
  cmake -S "$root" -B "$build" -G Ninja --log-level=WARNING -DCMAKE_BUILD_TYPE=None \
    "-DCMAKE_C_COMPILER=$llvm/bin/clang" "-DCMAKE_CXX_COMPILER=$llvm/bin/clang++" \
    "-DCMAKE_CXX_FLAGS=-O0 -gline-tables-only -D_GLIBCXX_ASSERTIONS $checks" \
    -DCMAKE_EXE_LINKER_FLAGS=-fuse-ld=lld "-DCMAKE_PREFIX_PATH=$llvm" \
    "-DCUDAToolkit_ROOT=$toolkit" -DCUDA2IR_STATIC=OFF -DCUDA2IR_INSTALL=OFF -DCUDA2IR_FUZZ=ON \
    "-DCUDA2IR_RUNTIME_ONLY=$runtime_only"
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" --target "$@"
}

sanitize() {
  local program programs=(cuda2ir-runtime-tests)
  [[ $runtime_only == ON ]] || programs+=(cuda2ir-unit-tests)
  compile "${programs[@]}"
  for program in "${programs[@]}"; do
    "$build/bin/$program" --gtest_brief=1 "${flags[@]}"
  done
}

# What each run learns stays in its corpus for the next.
fuzz() {
  local parser status=0
  compile cuda2ir-fuzz
  ((${#parsers[@]})) || mapfile -t parsers < <("$build/bin/cuda2ir-fuzz")
  for parser in "${parsers[@]}"; do
    mkdir -p "$build/fuzz/$parser/corpus"
    cd "$build/fuzz/$parser"
    if "$build/bin/cuda2ir-fuzz" "--parser=$parser" -max_total_time=30 -max_len=4096 -timeout=20 \
      "-artifact_prefix=$PWD/" "${flags[@]}" corpus "$here/Inputs/$parser" >log 2>&1; then
      echo "$parser: $(tail -n 1 log)"
    else
      echo "$parser: FAILED"
      grep -v '^#[0-9]' log
      status=1
    fi
  done
  return "$status"
}

"$job"
