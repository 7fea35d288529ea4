// Each work-item makes 128 rows of the product for 64 elements. It copies a panel of each factor into cache, then
// keeps 8 rows for 4 elements in vector registers.
kernel void gpuapply_product(PRODUCT_PARAMETERS) {
  if (count == 0) return;
  real shared_panel[16][64][8], own_panel[16][64][4], sums[64][128];
  const int row_tiles = (ROWS + 127) / 128;
  const int row = get_global_id(0) % row_tiles * 128, column = get_global_id(0) / row_tiles * 64;
  const int rows = min(128, ROWS - row), columns = min(64, count - column);
  for (int c = 0; c < 64; c++)
    for (int r = 0; r < 128; r++) sums[c][r] = 0;
  for (int k0 = 0; k0 < INNER; k0 += 64) {
    const int steps = min(64, INNER - k0);
    for (int k = 0; k < steps; k++)
      for (int r = 0; r < 128; r++) shared_panel[r / 8][k][r % 8] = r < rows ? shared_factor(row + r, k0 + k INPUTS) : 0;
    for (int c = 0; c < 64; c++)
      for (int k = 0; k < steps; k++) own_panel[c / 4][k][c % 4] = c < columns ? own_factor(ELEMENT(column + c), k0 + k INPUTS) : 0;
    for (int c = 0; c < columns; c += 4)
      for (int r = 0; r < rows; r += 8) {
        real4 low[4], high[4];
        for (int j = 0; j < 4; j++) low[j] = vload4(0, &sums[c + j][r]), high[j] = vload4(1, &sums[c + j][r]);
        for (int k = 0; k < steps; k++) {
          const real4 first = vload4(0, shared_panel[r / 8][k]), second = vload4(1, shared_panel[r / 8][k]);
#pragma unroll
          for (int j = 0; j < 4; j++) {
            const real4 own = own_panel[c / 4][k][j];
            low[j] = fma(first, own, low[j]);
            high[j] = fma(second, own, high[j]);
          }
        }
        for (int j = 0; j < 4; j++) vstore4(low[j], 0, &sums[c + j][r]), vstore4(high[j], 1, &sums[c + j][r]);
      }
  }
  for (int c = 0; c < columns; c++)
    for (int r = 0; r < rows; r++) product[(size_t)(column + c) * ROWS + row + r] = sums[c][r];
  TALLY(column, 1);
}
