/* An OpenCL loader layer that shows a program only the job's devices, and counts its kernel launches.
 *
 * KERNELGATE_OPENCL_DEVICES lists the devices to show, by position (`0:1`) or PCI address (`0000:03:00.0`).
 * KERNELGATE_LAUNCHES names the file to count in, which launches.py makes and reads.
 * KERNELGATE_PROGRAMS names a folder for the text of the programs, which programs.py makes and reads.
 * The few OpenCL declarations are repeated here, so that building needs no OpenCL headers.
 */
#include <errno.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

typedef void *handle;

enum { SUCCESS = 0, DEVICE_NOT_FOUND = -1, INVALID_VALUE = -30, PLATFORM_NOT_FOUND = -1001 };
enum { CONTEXT_PLATFORM = 0x1084, KERNEL_NAME = 0x1190, DEVICE_PCI_BUS_INFO = 0x410F, LAYER_API_VERSION = 0x4240 };
enum { PROGRAM_DEVICES = 0x1163, PROGRAM_SOURCE = 0x1164, BUILD_OPTIONS = 0x1182, KERNEL_PROGRAM = 0x1194 };
#define TYPE_DEFAULT 1u
#define TYPE_ALL 0xFFFFFFFFu
#define MOST 256 /* Platforms, or devices of one platform. */

/* The start of cl_icd_dispatch. The loader passes on every call whose entry is null. */
struct dispatch {
    int32_t (*get_platform_ids)(uint32_t, handle *, uint32_t *);
    void *entry_1;
    int32_t (*get_device_ids)(handle, uint64_t, uint32_t, handle *, uint32_t *);
    int32_t (*get_device_info)(handle, uint32_t, size_t, void *, size_t *);
    handle (*create_context)(const intptr_t *, uint32_t, const handle *, void *, void *, int32_t *);
    handle (*create_context_from_type)(const intptr_t *, uint64_t, void *, void *, int32_t *);
    void *entries_6_to_29[24];
    int32_t (*build_program)(handle, uint32_t, const handle *, const char *, void *, void *);
    void *entry_31;
    int32_t (*get_program_info)(handle, uint32_t, size_t, void *, size_t *);
    int32_t (*get_program_build_info)(handle, handle, uint32_t, size_t, void *, size_t *);
    void *entries_34_to_38[5];
    int32_t (*get_kernel_info)(handle, uint32_t, size_t, void *, size_t *);
    void *entries_40_to_58[19];
    int32_t (*enqueue_nd_range_kernel)(handle, handle, uint32_t, const size_t *, const size_t *, const size_t *,
                                       uint32_t, const handle *, handle *);
    int32_t (*enqueue_task)(handle, handle, uint32_t, const handle *, handle *);
    void *entries_61_to_97[37];
    int32_t (*compile_program)(handle, uint32_t, const handle *, const char *, uint32_t, const handle *,
                               const char **, void *, void *);
    void *entries_99_to_106[8];
    void *(*get_extension_function)(handle, const char *);
};

static const struct dispatch *next;
static struct dispatch ours;

/* Showing only the job's devices */

static char wanted[4096]; /* With a comma before and after each; empty for all. */

static int is_wanted(uint32_t platform_index, uint32_t device_index, handle device) {
    char key[64];
    uint32_t pci[4];
    snprintf(key, sizeof key, ",%u:%u,", platform_index, device_index);
    if (strstr(wanted, key)) return 1;
    if (next->get_device_info(device, DEVICE_PCI_BUS_INFO, sizeof pci, pci, NULL)) return 0;
    snprintf(key, sizeof key, ",%04x:%02x:%02x.%x,", pci[0], pci[1], pci[2], pci[3]);
    return strstr(wanted, key) != NULL;
}

static uint32_t index_of(handle one, const handle *all, uint32_t count) {
    uint32_t index = 0;
    while (index < count && all[index] != one) index++;
    return index;
}

/* Fill `platforms` with each platform once, though two variables name its driver. */
static uint32_t all_platforms(handle *platforms) {
    uint32_t count = 0, kept = 0;
    if (next->get_platform_ids(MOST, platforms, &count)) return 0;
    for (uint32_t i = 0; i < count && i < MOST; i++)
        if (index_of(platforms[i], platforms, kept) == kept) platforms[kept++] = platforms[i];
    return kept;
}

static uint32_t all_devices(handle platform, uint64_t type, handle *devices) {
    uint32_t count = 0;
    return next->get_device_ids(platform, type, MOST, devices, &count) ? 0 : count < MOST ? count : MOST;
}

/* Fill `shown` with the platform's wanted devices of a type, and return their number. */
static uint32_t shown_devices(handle platform, uint64_t type, handle *shown) {
    handle platforms[MOST], devices[MOST], of_type[MOST];
    uint32_t platform_index = index_of(platform, platforms, all_platforms(platforms));
    uint32_t count = all_devices(platform, TYPE_ALL, devices), kept = 0;
    /* The driver's own default device may be a hidden one. */
    uint32_t typed = all_devices(platform, type & TYPE_DEFAULT ? TYPE_ALL : type, of_type);
    for (uint32_t i = 0; i < count; i++)
        if (is_wanted(platform_index, i, devices[i]) && index_of(devices[i], of_type, typed) < typed)
            shown[kept++] = devices[i];
    return type == TYPE_DEFAULT && kept ? 1 : kept;
}

static int32_t give_list(const handle *list, uint32_t count, uint32_t room, handle *out, uint32_t *count_out,
                         int32_t if_empty) {
    if (out ? !room : !count_out) return INVALID_VALUE;
    if (out) memcpy(out, list, (count < room ? count : room) * sizeof *list);
    if (count_out) *count_out = count;
    return count ? SUCCESS : if_empty;
}

static int32_t get_platform_ids(uint32_t room, handle *out, uint32_t *count_out) {
    handle platforms[MOST], devices[MOST];
    uint32_t count = all_platforms(platforms), kept = 0;
    for (uint32_t i = 0; i < count; i++)
        if (!*wanted || shown_devices(platforms[i], TYPE_ALL, devices)) platforms[kept++] = platforms[i];
    return give_list(platforms, kept, room, out, count_out, PLATFORM_NOT_FOUND);
}

static int32_t get_device_ids(handle platform, uint64_t type, uint32_t room, handle *out, uint32_t *count_out) {
    handle devices[MOST];
    uint32_t count;
    if (!platform && get_platform_ids(1, &platform, NULL)) return DEVICE_NOT_FOUND;
    int32_t error = next->get_device_ids(platform, type, 0, NULL, &count);
    if (error && error != DEVICE_NOT_FOUND) return error;
    return give_list(devices, shown_devices(platform, type, devices), room, out, count_out, DEVICE_NOT_FOUND);
}

static handle create_context_from_type(const intptr_t *properties, uint64_t type, void *notify, void *data,
                                       int32_t *error_out) {
    handle platform = NULL, devices[MOST];
    uint32_t count;
    for (const intptr_t *property = properties; property && *property; property += 2)
        if (*property == CONTEXT_PLATFORM) platform = (handle)property[1];
    int32_t error = get_device_ids(platform, type, MOST, devices, &count);
    if (!error) return next->create_context(properties, count, devices, notify, data, error_out);
    if (error_out) *error_out = error;
    return NULL;
}

#include "programs.inc"

/* Counting launches. All of a test's processes share the file, and a crash loses nothing. */

#define KERNELS 4096
struct kernel {
    uint64_t launches;
    char name[248];
};
static struct table {
    uint32_t loaded, incomplete;
    uint64_t used;
    struct kernel kernels[KERNELS];
} *table;

static struct table *open_table(const char *path) {
    int file = path ? open(path, O_RDWR | O_CLOEXEC) : -1;
    if (file < 0) return NULL;
    void *mapped = MAP_FAILED;
    if (lseek(file, 0, SEEK_END) == sizeof *table) /* fstat would need glibc 2.33, which an image may lack. */
        mapped = mmap(NULL, sizeof *table, PROT_READ | PROT_WRITE, MAP_SHARED, file, 0);
    close(file);
    return mapped == MAP_FAILED ? NULL : mapped;
}

/* A row's name is whole once it has a launch. Two threads may each add a row; the reader sums them. */
static int is_row_of(const struct kernel *row, const char *name) {
    return __atomic_load_n(&row->launches, __ATOMIC_ACQUIRE) && !strncmp(row->name, name, sizeof row->name - 1);
}

static struct kernel *row_of(const char *name) {
    uint64_t used = __atomic_load_n(&table->used, __ATOMIC_RELAXED);
    for (uint64_t i = used < KERNELS ? used : KERNELS; i--;)
        if (is_row_of(&table->kernels[i], name)) return &table->kernels[i];
    uint64_t index = __atomic_fetch_add(&table->used, 1, __ATOMIC_RELAXED);
    if (index >= KERNELS - 1) return &table->kernels[KERNELS - 1]; /* The last row has no name. */
    snprintf(table->kernels[index].name, sizeof table->kernels[index].name, "%s", name);
    return &table->kernels[index];
}

static int32_t counted(handle kernel, int32_t error) {
    if (error) return error;
    size_t size = 0;
    next->get_kernel_info(kernel, KERNEL_NAME, 0, NULL, &size);
    char *name = calloc(size + 1, 1);
    if (name) next->get_kernel_info(kernel, KERNEL_NAME, size, name, NULL);
    __atomic_fetch_add(&row_of(name ? name : "")->launches, 1, __ATOMIC_RELEASE);
    handle program = NULL;
    if (*programs && name && *name) next->get_kernel_info(kernel, KERNEL_PROGRAM, sizeof program, &program, NULL);
    note_program(program, name);
    free(name);
    return SUCCESS;
}

static int32_t enqueue_nd_range_kernel(handle queue, handle kernel, uint32_t dimensions, const size_t *offset,
                                       const size_t *global, const size_t *local, uint32_t waits,
                                       const handle *wait_list, handle *event) {
    return counted(kernel, next->enqueue_nd_range_kernel(queue, kernel, dimensions, offset, global, local, waits,
                                                         wait_list, event));
}

static int32_t enqueue_task(handle queue, handle kernel, uint32_t waits, const handle *wait_list, handle *event) {
    return counted(kernel, next->enqueue_task(queue, kernel, waits, wait_list, event));
}

/* A command buffer's launches go straight to the driver. */
static void *get_extension_function(handle platform, const char *name) {
    void *function = next->get_extension_function(platform, name);
    if (function && !strcmp(name, "clCommandNDRangeKernelKHR")) {
        table->incomplete = 1;
        note_program(NULL, "");
    }
    return function;
}

/* The loader's interface. ocl-icd 2.3.5 silently drops a layer that lacks any of these four. */

int32_t clGetLayerInfo(uint32_t key, size_t room, void *out, size_t *size_out) {
    const uint32_t version = 100;
    if (key != LAYER_API_VERSION || (out && room < sizeof version)) return INVALID_VALUE;
    if (out) memcpy(out, &version, sizeof version);
    if (size_out) *size_out = sizeof version;
    return SUCCESS;
}

int32_t clInitLayer(uint32_t entries, const struct dispatch *target, uint32_t *entries_out,
                    const struct dispatch **dispatch_out) {
    const char *devices = getenv("KERNELGATE_OPENCL_DEVICES"), *folder = getenv("KERNELGATE_PROGRAMS");
    if (entries < sizeof ours / sizeof(void *)) return INVALID_VALUE;
    next = target;
    ours.get_platform_ids = get_platform_ids;
    if (devices) {
        snprintf(wanted, sizeof wanted, ",%s,", devices);
        ours.get_device_ids = get_device_ids;
        ours.create_context_from_type = create_context_from_type;
    }
    if (table || (table = open_table(getenv("KERNELGATE_LAUNCHES")))) {
        table->loaded = 1;
        ours.enqueue_nd_range_kernel = enqueue_nd_range_kernel;
        ours.enqueue_task = enqueue_task;
        ours.get_extension_function = get_extension_function;
        if (folder) {
            snprintf(programs, sizeof programs, "%s", folder);
            ours.build_program = build_program;
            ours.compile_program = compile_program;
        }
    }
    *entries_out = sizeof ours / sizeof(void *);
    *dispatch_out = &ours;
    return SUCCESS;
}

int32_t clInitLayerWithProperties(uint32_t entries, const struct dispatch *target, uint32_t *entries_out,
                                  const struct dispatch **dispatch_out, const void *properties) {
    (void)properties;
    return clInitLayer(entries, target, entries_out, dispatch_out);
}

int32_t clDeinitLayer(void) { return SUCCESS; }
