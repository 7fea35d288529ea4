/* A loader with only its first entry point. */

int clGetPlatformIDs(unsigned room, void **platforms, unsigned *count) {
    (void)room;
    (void)platforms;
    if (count) *count = 0;
    return 0;
}
