/* Forwards to the real loader, with the faults that STAND_IN_FAULTS names. README.md lists them. */

#include <signal.h>
#include <threads.h>

#include "loader.h"

enum {
    READ_WRITE = 1,
    TYPE_GPU = 4,
    LEAST_SINGLES = 6,
    PLATFORM_NAME = 0x0902,
    DEVICE_TYPE = 0x1000,
    DEVICE_MAX_BUFFER = 0x1010,
    DEVICE_SINGLES = 0x101B,
    DEVICE_MEMORY = 0x101F,
    DEVICE_DOUBLES = 0x1032,
    DEVICE_C_VERSION = 0x103D,
    QUEUE_CONTEXT = 0x1090,
    PROGRAM_BUILD_LOG = 0x1183,
    EVENT_STATUS = 0x11D3,
    EVENT_CONTEXT = 0x11D4,
    EVENT_START = 0x1282,
    EVENT_END = 0x1283,
};

query clGetCommandQueueInfo, clGetEventInfo, clGetEventProfilingInfo;
int clRetainContext(void *context);

static _Atomic(void *) rejected_program, lost_context;
static atomic_llong live_buffers, live_bytes, launches, builds;

/* For R's .C(). */
void stand_in_usage(double *usage) {
    usage[0] = live_buffers;
    usage[1] = live_bytes;
    usage[2] = launches;
    usage[3] = builds;
}

/* The number given for a fault: 0 if it has none, and -1 if the fault is not asked for. */
static long long setting(const char *name) {
    size_t length = strlen(name);
    for (const char *item = getenv("STAND_IN_FAULTS"); item && *item; item += strspn(item, ",")) {
        if (strcspn(item, ",=") == length && strncmp(item, name, length) == 0) {
            return item[length] == '=' ? atoll(item + length + 1) : 0;
        }
        item += strcspn(item, ",");
    }
    return -1;
}

static bool strikes(const char *name, atomic_llong *chances) {
    long long chosen = setting(name);
    return chosen == 0 || (chosen > 0 && ++*chances == chosen);
}

static void *context_of(query *ask, void *object, unsigned what) {
    void *context = NULL;
    ask(object, what, sizeof context, &context, NULL);
    return context;
}

static bool is_lost(void *queue) {
    return lost_context && context_of(REAL(clGetCommandQueueInfo), queue, QUEUE_CONTEXT) == lost_context;
}

static void lose(void *context) {
    /* Kept for ever, so that no later context has its address. */
    REAL(clRetainContext)(context);
    lost_context = context;
}

static bool outlasted_watchdog(void *event) {
    uint64_t start, end;
    long long milliseconds = setting("watchdog");
    return milliseconds > 0 && REAL(clGetEventProfilingInfo)(event, EVENT_START, sizeof start, &start, NULL) == 0 &&
           REAL(clGetEventProfilingInfo)(event, EVENT_END, sizeof end, &end, NULL) == 0 &&
           end - start > (uint64_t)milliseconds * 1000000;
}

static void forget_buffer(void *buffer, void *bytes) {
    (void)buffer;
    live_buffers--;
    live_bytes -= (intptr_t)bytes;
}

static bool mentions_doubles(void *program) {
    char *source = source_of(program);
    bool found = false, guarded = false;
    char *rest;
    for (char *line = strtok_r(source, "\n", &rest); line; line = strtok_r(NULL, "\n", &rest)) {
        if (strstr(line, "#ifdef DOUBLES")) guarded = true;
        if (strstr(line, "#else") || strstr(line, "#endif")) guarded = false;
        if (!guarded && strstr(line, "double")) found = true;
    }
    free(source);
    return found;
}

int clGetPlatformIDs(unsigned room, void **platforms, unsigned *count) {
    if (setting("crash") >= 0) raise(SIGSEGV);
    return REAL(clGetPlatformIDs)(room, platforms, count);
}

int clGetPlatformInfo(void *platform, unsigned what, size_t room, void *value, size_t *size) {
    static const char name[] = "Stand-in";
    if (what == PLATFORM_NAME) return answer(name, sizeof name, room, value, size);
    return REAL(clGetPlatformInfo)(platform, what, room, value, size);
}

int clGetDeviceInfo(void *device, unsigned what, size_t room, void *value, size_t *size) {
    static const char old_version[] = "OpenCL C 1.1";
    static void *first_device;
    if (!first_device) first_device = device;
    bool is_old = device == first_device && setting("old-gpu") >= 0;
    if (what == DEVICE_C_VERSION && is_old) return answer(old_version, sizeof old_version, room, value, size);
    int64_t pretence = -1;
    if (what == DEVICE_TYPE && (is_old || setting("gpu") >= 0)) pretence = TYPE_GPU;
    if (what == DEVICE_SINGLES && setting("inexact-division") >= 0) pretence = LEAST_SINGLES;
    if (what == DEVICE_DOUBLES && setting("no-doubles") >= 0) pretence = 0;
    if (what == DEVICE_MEMORY) pretence = setting("memory");
    if (what == DEVICE_MAX_BUFFER) pretence = setting("max-buffer");
    if (pretence >= 0) return answer(&pretence, sizeof pretence, room, value, size);
    return REAL(clGetDeviceInfo)(device, what, room, value, size);
}

void *clCreateProgramWithBinary(void *context, unsigned count, void **devices, const size_t *lengths,
                                const void **binaries, int *statuses, int *status) {
    static atomic_llong chances;
    if (strikes("reject-binary", &chances)) {
        if (status) *status = INVALID_BINARY;
        return NULL;
    }
    return REAL(clCreateProgramWithBinary)(context, count, devices, lengths, binaries, statuses, status);
}

int clBuildProgram(void *program, unsigned count, void **devices, const char *flags, void *notify, void *data) {
    static atomic_llong chances;
    bool rejected = strikes("reject-build", &chances) || (setting("no-doubles") >= 0 && mentions_doubles(program));
    if (setting("inexact-division") >= 0 && flags && strstr(flags, EXACT_DIVISION)) return INVALID_BUILD_OPTIONS;
    if (setting("interrupt-build") >= 0) raise(SIGINT);
    long long milliseconds = setting("slow-build");
    for (; milliseconds > 0; milliseconds -= 10) thrd_sleep(&(struct timespec){.tv_nsec = 10000000}, NULL);
    builds++;
    rejected_program = rejected ? program : NULL;
    return rejected ? BUILD_FAILURE : REAL(clBuildProgram)(program, count, devices, flags, notify, data);
}

int clGetProgramBuildInfo(void *program, void *device, unsigned what, size_t room, void *value, size_t *size) {
    static const char log[] = "error: the stand-in rejects this kernel";
    if (program == rejected_program && what == PROGRAM_BUILD_LOG) return answer(log, sizeof log, room, value, size);
    return REAL(clGetProgramBuildInfo)(program, device, what, room, value, size);
}

void *clCreateKernel(void *program, const char *name, int *status) {
    static atomic_llong chances;
    if (!strikes("reject-kernel", &chances)) return REAL(clCreateKernel)(program, name, status);
    if (status) *status = INVALID_KERNEL;
    return NULL;
}

void *clCreateBuffer(void *context, uint64_t flags, size_t bytes, void *host, int *status) {
    static atomic_llong chances;
    long long memory = setting("memory"), largest = setting("max-buffer");
    bool too_large = largest >= 0 && (long long)bytes > largest;
    if (too_large || strikes("fail-allocation", &chances) || (memory >= 0 && live_bytes + (long long)bytes > memory)) {
        if (status) *status = too_large ? INVALID_BUFFER_SIZE : ALLOCATION_FAILURE;
        return NULL;
    }
    if (flags == (READ_WRITE | USE_HOST_POINTER) && setting("deaf") >= 0) flags = READ_WRITE | COPY_HOST_POINTER;
    void *buffer = REAL(clCreateBuffer)(context, flags, bytes, host, status);
    if (buffer && REAL(clSetMemObjectDestructorCallback)(buffer, forget_buffer, (void *)bytes) == 0) {
        live_buffers++;
        live_bytes += bytes;
    }
    return buffer;
}

int clReleaseMemObject(void *buffer) {
    int status = REAL(clReleaseMemObject)(buffer);
    return lost_context ? OUT_OF_RESOURCES : status;
}

int clEnqueueNDRangeKernel(void *queue, void *kernel, unsigned rank, const size_t *offset, const size_t *global,
                           const size_t *local, unsigned waits, void **events, void **event) {
    int clEnqueueMarkerWithWaitList(void *, unsigned, void **, void **), clFinish(void *);
    static atomic_llong crashes, failures, losses, refusals, skips;
    if (is_lost(queue)) return INVALID_COMMAND_QUEUE;
    if (strikes("crash-launch", &crashes)) raise(SIGSEGV);
    if (strikes("fail-launch", &failures)) return ALLOCATION_FAILURE;
    if (setting("largest-group") >= 0 && local && (long long)*local > setting("largest-group")) return OUT_OF_RESOURCES;
    if (strikes("skip-launch", &skips)) return REAL(clEnqueueMarkerWithWaitList)(queue, waits, events, event);
    if (strikes("lose-at-launch", &refusals)) {
        REAL(clFinish)(queue);
        lose(context_of(REAL(clGetCommandQueueInfo), queue, QUEUE_CONTEXT));
        return OUT_OF_RESOURCES;
    }
    if (strikes("lose-device", &losses)) {
        /* Nothing runs on a lost device, so earlier work must end before it is reported as failed. */
        int status = REAL(clEnqueueMarkerWithWaitList)(queue, waits, events, event);
        REAL(clFinish)(queue);
        lose(context_of(REAL(clGetCommandQueueInfo), queue, QUEUE_CONTEXT));
        return status;
    }
    launches++;
    return REAL(clEnqueueNDRangeKernel)(queue, kernel, rank, offset, global, local, waits, events, event);
}

int clEnqueueReadBuffer(void *queue, void *buffer, unsigned blocking, size_t offset, size_t bytes, void *target,
                        unsigned waits, void **events, void **event) {
    if (is_lost(queue)) return OUT_OF_RESOURCES;
    return REAL(clEnqueueReadBuffer)(queue, buffer, blocking, offset, bytes, target, waits, events, event);
}

int clGetEventProfilingInfo(void *event, unsigned what, size_t room, void *value, size_t *size) {
    int status = REAL(clGetEventProfilingInfo)(event, what, room, value, size);
    if (status == 0 && value && setting("slow-clock") > 0) *(uint64_t *)value /= setting("slow-clock");
    return status;
}

int clGetEventInfo(void *event, unsigned what, size_t room, void *value, size_t *size) {
    static const int failed = OUT_OF_RESOURCES;
    int status = REAL(clGetEventInfo)(event, what, room, value, size);
    if (what != EVENT_STATUS) return status;
    void *context = context_of(REAL(clGetEventInfo), event, EVENT_CONTEXT);
    if (context != lost_context && outlasted_watchdog(event)) lose(context);
    return lost_context && context == lost_context ? answer(&failed, sizeof failed, room, value, size) : status;
}
