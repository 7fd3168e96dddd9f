#!/bin/sh
# Runs cuda2ir without the cache, to fill it and with it, and prints the output if
# all three agree in that, in their messages and in their status.
cuda2ir "$@" --no-cache >plain.txt 2>&1
echo "status $?" >>plain.txt
for _ in cold warm; do
  cuda2ir "$@" >cached.txt 2>&1
  echo "status $?" >>cached.txt
  diff plain.txt cached.txt || exit 1
done
cat plain.txt
