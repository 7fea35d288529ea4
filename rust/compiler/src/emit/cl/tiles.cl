// Each group makes 128 rows of the product for 64 elements; each of its 256 work-items, 8 rows for 4.
kernel void gpuapply_product(PRODUCT_PARAMETERS) {
  local real shared_tile[16][128], own_tile[16][65];
  const int t = get_local_id(0), tx = t % 16, ty = t / 16, row_tiles = (ROWS + 127) / 128;
  const int row = get_group_id(0) % row_tiles * 128, column = get_group_id(0) / row_tiles * 64;
  const int loaded_row = min(row + t % 128, ROWS - 1);
  real sum[8][4] = {{0}};
  int elements[4];
  for (int c = 0; c < 4; c++) elements[c] = ELEMENT(min(column + ty + 16 * c, count - 1));
  for (int k0 = 0; k0 < INNER; k0 += 16) {
    for (int s = 0; s < 8; s++) {
      const int k = t / 128 + 2 * s;
      shared_tile[k][t % 128] = k0 + k < INNER ? shared_factor(loaded_row, k0 + k INPUTS) : 0;
    }
    for (int c = 0; c < 4; c++) own_tile[tx][ty + 16 * c] = k0 + tx < INNER ? own_factor(elements[c], k0 + tx INPUTS) : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; k++)
      for (int r = 0; r < 8; r++)
        for (int c = 0; c < 4; c++) sum[r][c] = fma(shared_tile[k][tx + 16 * r], own_tile[k][ty + 16 * c], sum[r][c]);
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int c = 0; c < 4; c++)
    for (int r = 0; r < 8; r++)
      if (row + tx + 16 * r < ROWS && column + ty + 16 * c < count)
        product[(size_t)(column + ty + 16 * c) * ROWS + row + tx + 16 * r] = sum[r][c];
  if (t == 0) TALLY(column, 1);
}
