// The members of a tuple share a name, so each gets a number.
// RUN: cuda2ir validate %s --reference=O0 --write-launch %t.toml
// RUN: FileCheck %s < %t.toml
// CHECK-DAG: "t.Leaf.value[0]" = "[
// CHECK-DAG: "t.Leaf.value[1]" = "[
// CHECK-DAG: "t.Leaf.value[2]" = "true"
// CHECK-DAG: "t.Leaf.value[3]" = {{[0-9]+}}
// RUN: cuda2ir validate %s --reference=O0 --launch %t.toml --bundle %t.bundle

template <int, class T> struct Leaf {
  T value;
};
struct Tuple : Leaf<0, int *>, Leaf<1, int *>, Leaf<2, bool>, Leaf<3, int> {};

__global__ void pick(Tuple t) {
  *t.Leaf<0, int *>::value = t.Leaf<2, bool>::value ? *t.Leaf<1, int *>::value : t.Leaf<3, int>::value;
}
