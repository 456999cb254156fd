/* Stands in for libnvidia-ml.so.1, after NVIDIA's "NVML API Reference Guide".
 * GPU 0 is an H100, GPU 1 is someone else's, GPU 2 is an A100 with two MIG instances, and GPU 3 a GeForce. */
#include <stdio.h>
#include <stdlib.h>

enum { SUCCESS, NOT_SUPPORTED = 3, NO_PERMISSION, NOT_FOUND = 6, VERSION_MISMATCH = 18 };
typedef const struct device {
    const char *name, *uuid;
    unsigned bus, minor;
    int major_capability, minor_capability, mig_mode; /* -1 where MIG is not supported. */
    unsigned gpu_instance;
} *device;
typedef struct {
    char legacy_id[16];
    unsigned domain, bus, device, device_id, subsystem_id;
    char id[32];
} pci_info;

static const struct device gpus[] = {
    {"NVIDIA H100 80GB HBM3", "GPU-aaaaaaaa-0000-0000-0000-000000000000", 0x1b, 3, 9, 0, 0},
    {0},
    {"NVIDIA A100-SXM4-40GB", "GPU-bbbbbbbb-0000-0000-0000-000000000000", 0x43, 0, 8, 0, 1},
    {"NVIDIA GeForce RTX 4090", "GPU-eeeeeeee-0000-0000-0000-000000000000", 0xc1, 2, 8, 9, -1},
};
static const struct device instances[7] = {
    {"NVIDIA A100-SXM4-40GB MIG 3g.20gb", "MIG-cccccccc-0000-0000-0000-000000000000", .gpu_instance = 1},
    [2] = {"NVIDIA A100-SXM4-40GB MIG 3g.20gb", "MIG-dddddddd-0000-0000-0000-000000000000", .gpu_instance = 2},
};

static int copy(char *out, unsigned size, const char *text) { return snprintf(out, size, "%s", text), SUCCESS; }

int nvmlInitWithFlags(unsigned flags) { return getenv("NVML_MISMATCH") ? VERSION_MISMATCH : SUCCESS; }
int nvmlSystemGetDriverVersion(char *out, unsigned size) { return copy(out, size, "535.104.05"); }
int nvmlSystemGetCudaDriverVersion(int *out) { return *out = 12020, SUCCESS; }
int nvmlDeviceGetCount_v2(unsigned *out) { return *out = 4, SUCCESS; }
int nvmlDeviceGetHandleByIndex_v2(unsigned i, device *out) { return *out = &gpus[i], gpus[i].name ? SUCCESS : NO_PERMISSION; }
int nvmlDeviceGetName(device d, char *out, unsigned size) { return copy(out, size, d->name); }
int nvmlDeviceGetUUID(device d, char *out, unsigned size) { return copy(out, size, d->uuid); }
int nvmlDeviceGetMinorNumber(device d, unsigned *out) { return *out = d->minor, SUCCESS; }
int nvmlDeviceGetPciInfo_v3(device d, pci_info *out) { return *out = (pci_info){.bus = d->bus}, SUCCESS; }
int nvmlDeviceGetCudaComputeCapability(device d, int *major, int *minor) {
    return *major = d->major_capability, *minor = d->minor_capability, SUCCESS;
}
int nvmlDeviceGetMigMode(device d, unsigned *now, unsigned *pending) {
    return *now = *pending = d->mig_mode, d->mig_mode < 0 ? NOT_SUPPORTED : SUCCESS;
}
int nvmlDeviceGetMaxMigDeviceCount(device d, unsigned *out) { return *out = 7, SUCCESS; }
int nvmlDeviceGetMigDeviceHandleByIndex(device d, unsigned i, device *out) {
    return *out = &instances[i], instances[i].name ? SUCCESS : NOT_FOUND;
}
int nvmlDeviceGetGpuInstanceId(device d, unsigned *out) { return *out = d->gpu_instance, SUCCESS; }
int nvmlDeviceGetComputeInstanceId(device d, unsigned *out) { return *out = 0, SUCCESS; }
