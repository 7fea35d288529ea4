/* A driver whose one platform has no device, like a GPU driver without its card. */

#include <string.h>

enum { DEVICE_NOT_FOUND = -1, INVALID_VALUE = -30 };
enum { PLATFORM_VERSION = 0x901, PLATFORM_EXTENSIONS = 0x904, PLATFORM_ICD_SUFFIX = 0x920 };

static int platform_info(void *platform, unsigned what, size_t room, void *value, size_t *size) {
    (void)platform;
    const char *text = what == PLATFORM_VERSION      ? "OpenCL 1.2"
                       : what == PLATFORM_EXTENSIONS ? "cl_khr_icd"
                       : what == PLATFORM_ICD_SUFFIX ? "EMPTY"
                                                     : "Empty stand-in";
    if (size) *size = strlen(text) + 1;
    if (value && room <= strlen(text)) return INVALID_VALUE;
    if (value) strcpy(value, text);
    return 0;
}

static int device_ids(void *platform, unsigned long kind, unsigned room, void **devices, unsigned *count) {
    (void)platform;
    (void)kind;
    (void)room;
    (void)devices;
    if (count) *count = 0;
    return DEVICE_NOT_FOUND;
}

/* The loader finds a driver's functions by their place in the table that each object starts with. */
static void *dispatch[256] = {[1] = platform_info, [2] = device_ids};
static void **the_platform = dispatch;

static int platform_ids(unsigned room, void **platforms, unsigned *count) {
    if (count) *count = 1;
    if (platforms && room > 0) platforms[0] = &the_platform;
    return 0;
}

void *clGetExtensionFunctionAddress(const char *name) {
    if (strcmp(name, "clIcdGetPlatformIDsKHR") == 0) return platform_ids;
    if (strcmp(name, "clGetPlatformInfo") == 0) return platform_info;
    return NULL;
}
