// The kernels of emulator_time.py, line for line in OpenCL.

kernel void matrixAdd(global const float *a, global const float *b,
                      global float *sum, int n) {
  int column = get_global_id(0), row = get_global_id(1);
  if (row < n && column < n)
    sum[row * n + column] = a[row * n + column] + b[row * n + column];
}

#define Tile 16
kernel void tiledMatmul(global const float *a, global const float *b,
                        global float *product, int n) {
  local float tileA[Tile][Tile], tileB[Tile][Tile];
  int x = get_local_id(0), y = get_local_id(1);
  int column = get_group_id(0) * Tile + x, row = get_group_id(1) * Tile + y;

  float sum = 0;
  for (int start = 0; start < n; start += Tile) {
    tileA[y][x] = row < n && start + x < n ? a[row * n + start + x] : 0;
    tileB[y][x] = column < n && start + y < n ? b[(start + y) * n + column] : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < Tile; ++k)
      sum += tileA[y][k] * tileB[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (row < n && column < n)
    product[row * n + column] = sum;
}

kernel void treeSum(global const float *values, global float *sums, int n) {
  local float partial[256];
  int own = get_local_id(0), i = get_global_id(0);
  partial[own] = i < n ? values[i] : 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int rest = get_local_size(0) / 2; rest > 0; rest /= 2) {
    if (own < rest)
      partial[own] += partial[own + rest];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  if (own == 0)
    sums[get_group_id(0)] = partial[0];
}
