// Runs an OpenCL kernel whose parameters are buffers of floats and then one
// int. Prints the seconds that each of several launches took.
//
//   opencl_time FILE KERNEL GRID_X GRID_Y BLOCK_X BLOCK_Y N LENGTH...

#define CL_TARGET_OPENCL_VERSION 200
#include <CL/cl.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <fstream>
#include <string>
#include <vector>

static void check(cl_int Status) {
  if (Status == CL_SUCCESS)
    return;
  std::fprintf(stderr, "OpenCL error %d\n", Status);
  std::exit(1);
}

int main(int Count, char **Arguments) {
  constexpr int FirstLength = 8;
  if (Count <= FirstLength)
    return 2;
  auto Number = [&](int At) { return std::stoul(Arguments[At]); };
  std::string Source;
  std::getline(std::ifstream(Arguments[1]), Source, '\0');
  const char *Text = Source.c_str();

  cl_platform_id Platform = nullptr;
  cl_device_id Device = nullptr;
  check(clGetPlatformIDs(1, &Platform, nullptr));
  check(clGetDeviceIDs(Platform, CL_DEVICE_TYPE_CPU, 1, &Device, nullptr));
  cl_context Context =
      clCreateContext(nullptr, 1, &Device, nullptr, nullptr, nullptr);
  cl_command_queue Queue =
      clCreateCommandQueueWithProperties(Context, Device, nullptr, nullptr);
  cl_program Program =
      clCreateProgramWithSource(Context, 1, &Text, nullptr, nullptr);
  check(clBuildProgram(Program, 1, &Device, "", nullptr, nullptr));
  cl_kernel Kernel = clCreateKernel(Program, Arguments[2], nullptr);
  for (int At = FirstLength; At < Count; ++At) {
    std::vector<float> Ones(Number(At), 1);
    cl_mem Buffer =
        clCreateBuffer(Context, CL_MEM_COPY_HOST_PTR,
                       Ones.size() * sizeof(float), Ones.data(), nullptr);
    check(clSetKernelArg(Kernel, At - FirstLength, sizeof(cl_mem), &Buffer));
  }
  int N = Number(7);
  check(clSetKernelArg(Kernel, Count - FirstLength, sizeof N, &N));

  size_t Block[] = {Number(5), Number(6)},
         Threads[] = {Number(3) * Block[0], Number(4) * Block[1]};
  for (int Pass = 0; Pass < 9; ++Pass) {
    auto Start = std::chrono::steady_clock::now();
    check(clEnqueueNDRangeKernel(Queue, Kernel, 2, nullptr, Threads, Block, 0,
                                 nullptr, nullptr));
    check(clFinish(Queue));
    std::chrono::duration<double> Taken =
        std::chrono::steady_clock::now() - Start;
    std::printf("%.9f\n", Taken.count());
  }
}
