// As tiles.cl, on NVIDIA's matrix units, which give the same bits. Each warp makes 32 rows for 32 elements. The next
// steps' cells are loaded while these are multiplied, and the tiles' padding keeps a warp's reads in different banks.
kernel void gpuapply_product(PRODUCT_PARAMETERS) {
  local real shared_tile[16][132], own_tile[64][20];
  const int t = get_local_id(0), line = t % 32 / 4, step = t % 4, top = t / 32 % 4 * 32, left = t / 128 * 32;
  const int row_tiles = (ROWS + 127) / 128;
  const int row = get_group_id(0) % row_tiles * 128, column = get_group_id(0) / row_tiles * 64;
  const int loaded_row = min(row + t % 128, ROWS - 1);
  real sum[2][4][4] = {{{0}}}, shared_cells[8], own_cells[4];
  int elements[4];
  for (int c = 0; c < 4; c++) elements[c] = ELEMENT(min(column + t / 16 + 16 * c, count - 1));
  for (int k0 = 0;; k0 += 16) {
#pragma unroll
    for (int s = 0; s < 8; s++) {
      const int k = k0 + t / 128 + 2 * s;
      shared_cells[s] = k < INNER ? shared_factor(loaded_row, k INPUTS) : 0;
    }
#pragma unroll
    for (int c = 0; c < 4; c++) own_cells[c] = k0 + t % 16 < INNER ? own_factor(elements[c], k0 + t % 16 INPUTS) : 0;
    if (k0 > 0) {
#pragma unroll
      for (int k = 0; k < 16; k += 4) {
        local const real* const cells = &shared_tile[k + step][top + line];
        const real a[2][2] = {{cells[0], cells[8]}, {cells[16], cells[24]}};
#pragma unroll
        for (int c = 0; c < 4; c++) {
          const real b = own_tile[left + 8 * c + line][k + step];
          MULTIPLY_ADD(sum[0][c], a[0], b);
          MULTIPLY_ADD(sum[1][c], a[1], b);
        }
      }
    }
    if (k0 >= INNER) break;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int s = 0; s < 8; s++) shared_tile[t / 128 + 2 * s][t % 128] = shared_cells[s];
    for (int c = 0; c < 4; c++) own_tile[t / 16 + 16 * c][t % 16] = own_cells[c];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
#pragma unroll
  for (int cell = 0; cell < 32; cell++) {
    const int r = row + top + cell / 16 * 16 + cell / 2 % 2 * 8 + line;
    const int c = column + left + cell / 4 % 4 * 8 + 2 * step + cell % 2;
    if (r < ROWS && c < count) product[(size_t)c * ROWS + r] = sum[cell / 16][cell / 4 % 4][cell % 4];
  }
  if (t == 0) TALLY(column, 1);
}
