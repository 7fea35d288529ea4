/* Forwards to the real loader, but gives no more than OpenCL 1.2 promises. README.md says where. */

#include "loader.h"

enum { DEVICE_ARGUMENT_BYTES = 0x1017, KERNEL_ARGUMENTS = 0x1191 };
enum { MOST_ARGUMENTS = 128, MOST_CONSTANTS = 8, MOST_CONSTANT_BYTES = 64 << 10, MOST_BORROWED = 4096 };

query clGetKernelInfo;

static struct {
    _Atomic(char *) start;
    size_t bytes;
} borrowed[MOST_BORROWED];

static _Atomic(void *) unawaited_launch;
static atomic_llong bytes_in_place, bytes_read, exact_builds;

/* For R's .C(). */
void pedantic_counts(double *counts) {
    counts[0] = bytes_in_place;
    counts[1] = bytes_read;
    counts[2] = exact_builds;
}

int clGetDeviceInfo(void *device, unsigned what, size_t room, void *value, size_t *size) {
    static const size_t least = 8 * MOST_ARGUMENTS;
    if (what == DEVICE_ARGUMENT_BYTES) return answer(&least, sizeof least, room, value, size);
    return REAL(clGetDeviceInfo)(device, what, room, value, size);
}

/* Each constant array is taken to be on a line of its own. */
static bool has_too_many_constants(void *program) {
    char *source = source_of(program), *rest;
    size_t count = 0, bytes = 0;
    for (char *line = strtok_r(source, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        if (strncmp(line, "constant ", 9) != 0) continue;
        count++;
        for (char *cell = line; cell; cell = strchr(cell + 1, ',')) bytes += strncmp(line + 9, "int ", 4) == 0 ? 4 : 8;
    }
    free(source);
    return count > MOST_CONSTANTS || bytes > MOST_CONSTANT_BYTES;
}

int clBuildProgram(void *program, unsigned count, void **devices, const char *flags, void *notify, void *data) {
    if (has_too_many_constants(program)) return BUILD_FAILURE;
    exact_builds += flags && strstr(flags, EXACT_DIVISION);
    return REAL(clBuildProgram)(program, count, devices, flags, notify, data);
}

static void give_back(void *buffer, void *place) {
    (void)buffer;
    borrowed[(intptr_t)place].start = NULL;
}

void *clCreateBuffer(void *context, uint64_t flags, size_t bytes, void *host, int *status) {
    if (!(flags & USE_HOST_POINTER)) return REAL(clCreateBuffer)(context, flags, bytes, host, status);
    intptr_t place = -1;
    bool overlaps = false;
    for (intptr_t at = 0; at < MOST_BORROWED; at++) {
        char *start = borrowed[at].start;
        if (!start) place = at;
        overlaps |= start && start < (char *)host + bytes && (char *)host < start + borrowed[at].bytes;
    }
    if (overlaps || place < 0) {
        if (status) *status = INVALID_HOST_POINTER;
        return NULL;
    }
    void *buffer = REAL(clCreateBuffer)(context, flags, bytes, host, status);
    if (buffer && REAL(clSetMemObjectDestructorCallback)(buffer, give_back, (void *)place) == 0) {
        borrowed[place].bytes = bytes;
        borrowed[place].start = host;
        bytes_in_place += bytes;
    }
    return buffer;
}

int clEnqueueNDRangeKernel(void *queue, void *kernel, unsigned rank, const size_t *offset, const size_t *global,
                           const size_t *local, unsigned waits, void **events, void **event) {
    unsigned arguments = 0;
    REAL(clGetKernelInfo)(kernel, KERNEL_ARGUMENTS, sizeof arguments, &arguments, NULL);
    if (arguments > MOST_ARGUMENTS) return OUT_OF_RESOURCES;
    int status = REAL(clEnqueueNDRangeKernel)(queue, kernel, rank, offset, global, local, waits, events, event);
    if (status == 0 && event) unawaited_launch = *event;
    return status;
}

int clWaitForEvents(unsigned count, void **events) {
    for (unsigned at = 0; at < count; at++) {
        if (events[at] == unawaited_launch) unawaited_launch = NULL;
    }
    return REAL(clWaitForEvents)(count, events);
}

int clEnqueueReadBuffer(void *queue, void *buffer, unsigned blocking, size_t offset, size_t bytes, void *target,
                        unsigned waits, void **events, void **event) {
    bool is_early = unawaited_launch;
    int status = REAL(clEnqueueReadBuffer)(queue, buffer, blocking, offset, bytes, target, waits, events, event);
    if (is_early && blocking) memset(target, 0, bytes);
    bytes_read += bytes;
    return status;
}
