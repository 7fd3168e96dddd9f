// The copy of this parameter is filled a half of each pointer at a time, which
// is no use of an undefined value.
// RUN: cuda2ir %s -arch=sm_90 -Werror -o %t.ptx
// RUN: cuda2ir validate %s -arch=sm_90 --device=cpu --grid 1 --block 4 --arg 's.rows[0]=[4]' \
// RUN:   --arg 's.rows[1]=[4]' --arg 'pick=[4]:random(0,7)' --arg 'out=[4]'

struct Tables {
  unsigned char tag;
  unsigned table[2];
  unsigned *rows[2];
};

__global__ void mix(Tables s, const unsigned *pick, unsigned *out) {
  unsigned t = threadIdx.x, other = t, sum = s.table[t % 2];
  s.table[pick[t] % 2] ^= 85;
  s.rows[pick[t] >> 1 & 1][t] += sum;
  sum += *(pick[t] & 4 ? &s.table[pick[t] % 2] : &other);
  out[t] = sum * 3 + s.table[pick[t] % 2] + s.tag;
}
