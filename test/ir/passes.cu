// As in opt, --passes is the whole pipeline: here the addition is not folded.
// RUN: cuda2ir -arch=sm_90 %s --passes=mem2reg | FileCheck %s --implicit-check-not=alloca
// CHECK: fadd contract float 5.000000e+00, 3.000000e+00

// RUN: cuda2ir -arch=sm_90 %s --load-pass-plugin=%plugin \
// RUN:   '--passes=function(add-to-sub),default<O2>' | FileCheck %s --check-prefix=PLUGIN
// RUN: cuda2ir -arch=sm_90 %s --load-pass-plugin=%build/lib/cuda2ir-test-plugin-linked.so \
// RUN:   '--passes=function(add-to-sub),default<O2>' | FileCheck %s --check-prefix=PLUGIN
// PLUGIN: store float 2.000000e+00, ptr %out

// A level beside it runs first, and leaves the plug-in nothing to change.
// RUN: cuda2ir -arch=sm_90 %s --load-pass-plugin=%plugin -O2 \
// RUN:   '--passes=function(add-to-sub)' | FileCheck %s --check-prefix=LEVEL
// LEVEL: store float 8.000000e+00, ptr %out

// RUN: %exits 2 cuda2ir -arch=sm_90 %s --passes=add-to-sub 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// UNKNOWN: error: --passes: unknown pass name 'add-to-sub'
// RUN: %exits 1 cuda2ir -arch=sm_90 %s --load-pass-plugin=%t.absent.so 2>&1 | FileCheck %s --check-prefix=ABSENT
// ABSENT: error: {{.*}}absent.so

__global__ void kernel(float *out) {
  float five = 5, three = 3;
  *out = five + three;
}
