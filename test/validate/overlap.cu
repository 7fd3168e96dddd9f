// A pointer into another parameter's buffer. The mock driver runs this loop.
// DEFINE: %{validate} = cuda2ir validate %s -arch=sm_90 --reference=O0 --grid 1 --block 1
// DEFINE: %{twice} = %{validate} --kernel twice --device=gpu
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: export LD_LIBRARY_PATH=%mock_driver

extern "C" __global__ void twice(const float *in, float *out, int n) {
  for (int i = 0; i < n; ++i)
    out[i] = 2 * in[i];
}

struct Rows {
  char *head;
  double *rows[2];
};
__global__ void members(Rows s) { *s.head = *s.rows[0] + *s.rows[1]; }

// RUN: %{twice} --arg 'in=[6]:iota' --arg 'out=&in[2]' --arg n=4 --save s
// RUN: tail -c 24 s/in.npy | od -An -tf4 -w24 | grep -E '^ +0 +1 +0 +2 +0 +4$'
// RUN: %{twice} --arg 'in=&out[2]' --arg 'out=[6]:iota' --arg n=4 --save s
// RUN: tail -c 24 s/out.npy | od -An -tf4 -w24 | grep -E '^ +4 +6 +8 +10 +4 +5$'

// Invented sizes and buffers leave room for it.
// RUN: %{twice} --arg 'in=[100]' --arg 'out=&in[30]' | grep 'n=70'
// RUN: %{twice} --arg 'out=&in[70000]' | grep -F 'in=[135536]'

// It survives a launch file and a bundle, which older programs must refuse.
// RUN: %{twice} --arg 'in=[6]:iota' --arg 'out=&in[2]' --arg n=4 --write-launch l.toml
// RUN: cuda2ir validate %s -arch=sm_90 --reference=O0 --launch l.toml --bundle job
// RUN: grep '"version": 2' job/bundle.json && grep '"start": 8' job/bundle.json
// RUN: cuda2ir-run job | grep 'twice.*: match'
// RUN: sed -i 's/"start": 8/"start": 25/' job/bundle.json
// RUN: %exits 1 cuda2ir-run job 2>&1 | grep 'past the end'
// RUN: %{twice} --arg 'in=[6]' --arg 'out=&in' --arg n=4 --bundle job
// RUN: grep '"version": 1' job/bundle.json

// RUN: %{validate} --kernel members --arg 's.rows[1]=[4]' --arg 's.head=&s.rows[1][3]' \
// RUN:   --arg 's.rows[0]=&s.rows[1][4]' --bundle job
// RUN: %python -m json.tool --compact job/bundle.json | FileCheck %s
// CHECK: [{"buffer":0,"offset":0,"start":24},{"buffer":0,"offset":8,"start":32},{"buffer":0,"offset":16}]

// DEFINE: %{refuse} = %exits 2 %{twice} --arg 'in=[6]' 2>&1
// RUN: %{refuse} --arg 'out=&in[7]' | grep 'has only 6 elements'
// RUN: %{refuse} --arg 'out=&in[-1]' | grep 'not an index'
// RUN: %{refuse} --arg 'out=&out' | grep 'buffer of its own'
// RUN: %{refuse} --arg 'out=&n' | grep 'buffer of its own'
// RUN: %{refuse} --arg 'out=&' | grep 'expected an address'
// RUN: %{refuse} --arg 'n=&in' | grep 'takes a scalar'
