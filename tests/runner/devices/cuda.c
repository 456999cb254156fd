/* Stands in for libcuda.so.1, after NVIDIA's "CUDA Driver API". It shows the last GPU of nvml.c. */
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

int cuInit(unsigned flags) { return 0; }
int cuDeviceGetCount(int *count) { return *count = 1, 0; }
int cuDeviceGet(int *device, int index) { return *device = index, 0; }
int cuDeviceGetUuid_v2(char *uuid, int device) { return memset(uuid, 0, 16), memset(uuid, 0xee, 4), 0; }
int cuDevicePrimaryCtxRetain(void **context, int device) { return 0; }
int cuCtxSetCurrent(void *context) { return 0; }
int cuModuleLoadData(void **module, const char *image) { return 0; }
int cuModuleGetFunction(void **function, void *module, const char *name) { return 0; }
int cuMemAlloc_v2(uint64_t *pointer, size_t size) { return *pointer = (uint64_t)calloc(size, 1), 0; }
int cuMemcpyDtoH_v2(void *to, uint64_t from, size_t size) { return memcpy(to, (void *)from, size), 0; }
int cuLaunchKernel(void *function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                   unsigned block_y, unsigned block_z, unsigned shared, void *stream, void **arguments, void **extra) {
    for (unsigned i = 0; i < block_x && !getenv("CUDA_BROKEN"); i++) (*(unsigned **)arguments[0])[i] = i * i + 7;
    return 0;
}
