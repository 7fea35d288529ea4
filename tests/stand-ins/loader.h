/* What the stand-ins that forward to the real loader share. */

#include <dlfcn.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    ALLOCATION_FAILURE = -4,
    OUT_OF_RESOURCES = -5,
    BUILD_FAILURE = -11,
    INVALID_VALUE = -30,
    INVALID_COMMAND_QUEUE = -36,
    INVALID_HOST_POINTER = -37,
    INVALID_BINARY = -42,
    INVALID_BUILD_OPTIONS = -43,
    INVALID_KERNEL = -48,
    INVALID_BUFFER_SIZE = -61,
};

enum { PROGRAM_SOURCE = 0x1164, USE_HOST_POINTER = 8, COPY_HOST_POINTER = 32 };

static const char EXACT_DIVISION[] = "-cl-fp32-correctly-rounded-divide-sqrt";

typedef int query(void *object, unsigned what, size_t room, void *value, size_t *size);
query clGetProgramInfo;
int clSetMemObjectDestructorCallback(void *buffer, void (*notify)(void *, void *), void *data);

#define REAL(name) ((__typeof__(name) *)dlsym(dlopen("libOpenCL.so.1", RTLD_NOW), #name))

static int answer(const void *data, size_t length, size_t room, void *value, size_t *size) {
    if (size) *size = length;
    if (value && room < length) return INVALID_VALUE;
    if (value) memcpy(value, data, length);
    return 0;
}

/* The caller frees it. */
static char *source_of(void *program) {
    size_t size = 0;
    REAL(clGetProgramInfo)(program, PROGRAM_SOURCE, 0, NULL, &size);
    char *source = calloc(size + 1, 1);
    if (!source) abort();
    REAL(clGetProgramInfo)(program, PROGRAM_SOURCE, size, source, NULL);
    return source;
}
