// A pointer from memory is global, unless anything in the file may store another kind.
// DEFINE: %{with} = cuda2ir -arch=sm_90 -w %s --emit=ptx
// DEFINE: %{global} = FileCheck %s --check-prefix=GLOBAL
// DEFINE: %{generic} = FileCheck %s --check-prefix=GENERIC
// RUN: %{with} | %{global}
// RUN: %{with} -O2 -DHARMLESS | %{global}
// RUN: %{with} -O0 | %{generic}
// RUN: %{with} -rdc=true | %{generic}
// RUN: cuda2ir -arch=sm_90 %s -rdc=true -O0 -o %t.ll
// RUN: cuda2ir %t.ll --emit=ptx | %{generic}
// RUN: %{with} -DSHARED | %{generic}
// RUN: %{with} -DLOCAL | %{generic}
// RUN: %{with} -DCONSTANT | %{generic}
// RUN: %{with} -DINITIALISER | %{generic}
// RUN: %{with} -DINTEGER | %{generic}
// RUN: %{with} -DOFFSET | %{generic}
// RUN: %{with} -DATOMIC | %{generic}
// RUN: %{with} -DCOPIED | %{generic}
// RUN: %{with} -DPASSED | %{generic}
// RUN: %{with} -DRETURNED | %{generic}
// RUN: %{with} -DPTX_STORES | %{generic}
// RUN: %{with} -DPTX_MAKES | %{generic}

// GLOBAL: st.global.b32 {{.*}}, 77;
// GENERIC: st.b32 {{.*}}, 77;
__global__ void use(int **table) { *table[0] = 77; }

__shared__ int shared[8];
__constant__ int constant[8];
#ifdef INITIALISER
__device__ int *initial = constant;
#endif
static __device__ __noinline__ void put(int **table, int *p) { *table = p; }
static __device__ __noinline__ int *get(int i) { return shared + i; }

__global__ void other(int **table, unsigned long long *words, int i) {
  int local[16];
#if defined(HARMLESS)
  local[i] = *get(i) + constant[i];
  words[0] = local[i / 2] + __cvta_generic_to_shared(shared + i);
  asm volatile("st.u32 [%0], 1;" ::"l"(shared + i));
#elif defined(SHARED)
  *table = shared;
#elif defined(LOCAL)
  *table = local;
#elif defined(CONSTANT)
  *table = constant;
#elif defined(INTEGER)
  *words = (unsigned long long)(shared + i) ^ 1;
#elif defined(OFFSET)
  *table = (int *)__cvta_shared_to_generic(i);
#elif defined(ATOMIC)
  atomicExch(words, (unsigned long long)shared);
#elif defined(COPIED)
  int *p = shared + i;
  memcpy(words, &p, i);
#elif defined(PASSED)
  put(table, shared + i);
#elif defined(RETURNED)
  *table = get(i);
#elif defined(PTX_STORES)
  asm volatile("st.u64 [%0], %1;" ::"l"(table), "l"(shared + i));
#elif defined(PTX_MAKES)
  asm("cvta.shared.u64 %0, %1;" : "=l"(*table) : "l"(*words));
#endif
}
