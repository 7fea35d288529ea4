// One step of heat along a rod whose ends are held fixed. `gAuto1` is the first argument's type, in global memory.
kernel void smooth(const gAuto1 *before, gAuto2 *after) {
    size_t i = get_global_id(0);
    bool is_end = i == 0 || i == get_global_size(0) - 1;
    after[i] = is_end ? before[i] : (before[i - 1] + 2 * before[i] + before[i + 1]) / 4;
}
