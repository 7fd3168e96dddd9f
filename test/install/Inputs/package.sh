#!/bin/sh
# package.sh TGZ|DEB BUILD SAMPLES PLUGIN: makes a package, and unpacks and uses it outside the checkout.
set -eux
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
cp -R "$3" samples
cpack --config "$2/CPackConfig.cmake" -G "$1" -B made -D CPACK_DEBIAN_COMPRESSION_TYPE=none >&2

if [ "$1" = TGZ ]; then
  tar -xf made/cuda2ir-*.tar.gz
  mv cuda2ir-* 'moved here'
  prefix="$work/moved here"
else
  dpkg-deb --field made/cuda2ir_*.deb
  dpkg-deb -x made/cuda2ir_*.deb root
  prefix=$work/root/usr
fi
rm -r made
(cd "$prefix" && find share -type f | LC_ALL=C sort)
exec >&2

grep -q 'Yann Collet' "$prefix/share/doc/cuda2ir/NOTICE.txt"
"$prefix/bin/cuda2ir-run" --version
"$prefix/bin/cuda2ir-nvcc" --help | grep -c -e --save-ir

# It is stripped, and a plug-in still finds LLVM in it.
test "$(llvm-readelf -S "$prefix/bin/cuda2ir" | grep -cF .symtab)" = 0
"$prefix/bin/cuda2ir" samples/vector_add.cu --no-cache -o add.ll -MD -MF add.d \
  --load-pass-plugin="$4" --passes=print-launches 2>&1 | grep 'grid '

# Clang's headers are its own.
grep -q 'lib/cuda2ir/include/stddef.h' add.d
test "$(grep -c 'lib/clang/' add.d)" = 0

cmake -G Ninja -S samples/cmake-project -B project -DCMAKE_PREFIX_PATH="$prefix"
cmake --build project --target listings --verbose | grep -F "$prefix/bin/cuda2ir"
grep -q fmul project/listings.out/scale.sm_90.ll
