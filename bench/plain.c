// The workloads in plain C with OpenMP, as someone would write them to call from R: the yardstick on a CPU.
// They draw what R does, sum in plain doubles and check nothing. Their arguments are those of by_hand.cl.
#include <math.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

#define PARALLEL_FOR _Pragma("omp parallel for schedule(dynamic, 16)")

void mandelbrot(int m, int *out, int n, int maxit) {
  PARALLEL_FOR
  for (int i = 0; i < m; i++) {
    double cr = -2 + 3.0 * (i % n) / n, ci = -1.5 + 3.0 * (i / n) / n, zr = 0, zi = 0;
    int it = 0;
    for (; it < maxit && zr * zr + zi * zi <= 4; it++) {
      double t = zr * zr - zi * zi + cr;
      zi = 2 * zr * zi + ci;
      zr = t;
    }
    out[i] = it;
  }
}

typedef struct { double well, ill; } Shares;

static inline Shares slope(Shares y, double beta, double gamma) {
  return (Shares){-beta * y.well * y.ill, beta * y.well * y.ill - gamma * y.ill};
}

static inline Shares moved(Shares y, double by, Shares k) {
  return (Shares){y.well + by * k.well, y.ill + by * k.ill};
}

void epidemic_ode(int m, double *out, const double *beta, const double *gamma, int steps) {
  PARALLEL_FOR
  for (int i = 0; i < m; i++) {
    double b = beta[i], g = gamma[i], h = 0.1, peak = 0;
    Shares y = {0.999, 0.001};
    for (int step = 0; step < steps; step++) {
      Shares k1 = slope(y, b, g), k2 = slope(moved(y, h / 2, k1), b, g);
      Shares k3 = slope(moved(y, h / 2, k2), b, g), k4 = slope(moved(y, h, k3), b, g);
      y = moved(y, h / 6, moved(moved(moved(k1, 2, k2), 2, k3), 1, k4));
      if (y.ill > peak) peak = y.ill;
    }
    out[i] = peak;
  }
}

void l1_grid(int m, double *out, const double *x, const double *y, const double *grid, int n) {
  PARALLEL_FOR
  for (int i = 0; i < m; i++) {
    const double *b = grid + 4 * (size_t)i;
    double loss = 0;
    for (int r = 0; r < n; r++)
      loss += fabs(y[r] - (x[r] * b[0] + x[r + n] * b[1] + x[r + 2 * n] * b[2] + x[r + 3 * n] * b[3]));
    out[i] = loss;
  }
}

void matmul(int m, double *restrict out, const double *A, const double *B) {
  PARALLEL_FOR
  for (int i = 0; i < m; i++) {
    double *column = out + (size_t)m * i;
    memset(column, 0, m * sizeof *column);
    for (int k = 0; k < m; k++) {
      double factor = B[k + (size_t)m * i];
#pragma omp simd
      for (int r = 0; r < m; r++) column[r] += A[r + (size_t)m * k] * factor;
    }
  }
}

void nearest(int m, int *out, const double *sites, const double *queries, int n) {
  PARALLEL_FOR
  for (int i = 0; i < m; i++) {
    double best = INFINITY;
    for (int s = 0; s < n; s++) {
      double distance = 0;
      for (int d = 0; d < 16; d++) {
        double gap = sites[16 * s + d] - queries[16 * i + d];
        distance += gap * gap;
      }
      if (distance < best) best = distance, out[i] = s + 1;
    }
  }
}

void density(int m, double *out, const double *x, const double *at, double h, int n) {
  PARALLEL_FOR
  for (int i = 0; i < m; i++) {
    double inverse = 1 / h, sum = 0;
    for (int r = 0; r < n; r++) {
      double z = (at[i] - x[r]) * inverse;
      sum += exp(-0.5 * z * z);
    }
    out[i] = sum * 0.398942280401432678 * inverse / n;
  }
}

// There may be fewer elements than cores, so the inner loop is the one that is shared.
void few_long(int m, double *out, const double *x, const double *y, const double *slopes, int n) {
  for (int i = 0; i < m; i++) {
    double sum = 0;
#pragma omp parallel for reduction(+ : sum)
    for (int r = 0; r < n; r++) {
      double eta = slopes[i] * x[r];
      sum += y[r] * eta - log1p(exp(eta));
    }
    out[i] = sum;
  }
}

static double mean(const double *x, int n) {
  double sum = 0;
  for (int k = 0; k < n; k++) sum += x[k];
  return sum / n;
}

static double variance(const double *x, int n, double centre) {
  double squares = 0;
  for (int k = 0; k < n; k++) squares += (x[k] - centre) * (x[k] - centre);
  return squares / (n - 1);
}

void column_t(int m, double *out, const double *A) {
  PARALLEL_FOR
  for (int j = 0; j < m; j++) {
    const double *a = A + 1000 * (size_t)j, *b = a + 500;
    double mean_a = mean(a, 500), mean_b = mean(b, 500);
    out[j] = (mean_a - mean_b) / sqrt(variance(a, 500, mean_a) / 500 + variance(b, 500, mean_b) / 500);
  }
}

// MRG32k3a (L'Ecuyer 1999).
#define M1 UINT64_C(4294967087)
#define M2 UINT64_C(4294944443)
typedef struct { uint64_t a[3], b[3]; } Stream;

static inline void multiply(uint64_t *state, const uint32_t *matrix, uint64_t modulus) {
  uint64_t next[3] = {0};
  for (int r = 0; r < 3; r++)
    for (int c = 0; c < 3; c++) next[r] += matrix[3 * r + c] * state[c] % modulus;
  for (int r = 0; r < 3; r++) state[r] = next[r] % modulus;
}

// `table` holds the first element's state, then the two jump matrices for 2^k streams, k = 0, 1, ...
static void skip(Stream *s, int streams, const uint32_t *table) {
  for (table += 6; streams; streams /= 2, table += 18)
    if (streams % 2) multiply(s->a, table, M1), multiply(s->b, table + 9, M2);
}

// Each block of elements jumps to its first stream, and goes on from there one stream at a time.
static void simulate(int m, double *out, const uint32_t *table, double (*element)(Stream *, const void *),
                     const void *data) {
#pragma omp parallel for schedule(dynamic)
  for (int first = 0; first < m; first += 256) {
    Stream start = {{table[0], table[1], table[2]}, {table[3], table[4], table[5]}};
    skip(&start, first, table);
    for (int i = first; i < m && i < first + 256; i++) {
      Stream s = start;
      out[i] = element(&s, data);
      skip(&start, 1, table);
    }
  }
}

static inline double uniform(Stream *s) {
  uint64_t p = (1403580 * s->a[1] + 810728 * (M1 - s->a[0])) % M1;
  uint64_t q = (527612 * s->b[2] + 1370589 * (M2 - s->b[0])) % M2;
  *s = (Stream){{s->a[1], s->a[2], p}, {s->b[1], s->b[2], q}};
  return (int64_t)(p - q + (p <= q) * M1) * 2.328306549295727688e-10;
}

// Uniform on 0 .. n - 1 by rejection, for n <= 2^15.
static inline int below(int n, Stream *s) {
  int mask = n > 1 ? (1 << (32 - __builtin_clz(n - 1))) - 1 : 0, draw;
  do draw = (int)(uniform(s) * 65536) & mask; while (draw >= n);
  return draw;
}

#define POLY(r, c7, c6, c5, c4, c3, c2, c1, c0) \
  (((((((c7 * r + c6) * r + c5) * r + c4) * r + c3) * r + c2) * r + c1) * r + c0)

// Inversion with Wichura's AS 241, without its branch for p < 1.4e-11.
static inline double normal(Stream *s) {
  double high = (int)(134217728 * uniform(s)), p = (high + uniform(s)) / 134217728, q = p - 0.5;
  if (fabs(q) <= 0.425) {
    double r = 0.180625 - q * q;
    return q * POLY(r, 2509.0809287301226727, 33430.575583588128105, 67265.770927008700853, 45921.953931549871457,
                    13731.693765509461125, 1971.5909503065514427, 133.14166789178437745, 3.387132872796366608)
             / POLY(r, 5226.495278852854561, 28729.085735721942674, 39307.89580009271061, 21213.794301586595867,
                    5394.1960214247511077, 687.1870074920579083, 42.313330701600911252, 1.0);
  }
  double r = sqrt(-log(q < 0 ? p : 1 - p)) - 1.6;
  double above = POLY(r, 7.7454501427834140764e-4, 0.0227238449892691845833, 0.24178072517745061177,
                      1.27045825245236838258, 3.64784832476320460504, 5.7694972214606914055, 4.6303378461565452959,
                      1.42343711074968357734);
  double beneath = POLY(r, 1.05075007164441684324e-9, 5.475938084995344946e-4, 0.0151986665636164571966,
                        0.14810397642748007459, 0.68976733498510000455, 1.6763848301838038494, 2.05319162663775882187,
                        1.0);
  return copysign(above / beneath, q);
}

static double permuted_gap(Stream *s, const void *x) {
  double pool[200], z[200];
  memcpy(pool, x, sizeof pool);
  for (int left = 200; left > 0; left--) {
    int k = below(left, s);
    z[200 - left] = pool[k];
    pool[k] = pool[left - 1];
  }
  return mean(z, 100) - mean(z + 100, 100);
}

void permutation(int m, double *out, const double *x, const uint32_t *table) {
  simulate(m, out, table, permuted_gap, x);
}

// Quickselect, as std::nth_element would do.
static double resampled_median(Stream *s, const void *data) {
  const double *x = data;
  double v[501];
  for (int k = 0; k < 501; k++) v[k] = x[below(501, s)];
  for (int low = 0, high = 500; low < high;) {
    double pivot = v[250];
    int l = low, r = high;
    while (l <= r) {
      while (v[l] < pivot) l++;
      while (pivot < v[r]) r--;
      if (l <= r) {
        double kept = v[l];
        v[l++] = v[r];
        v[r--] = kept;
      }
    }
    if (r < 250) low = l;
    if (250 < l) high = r;
  }
  return v[250];
}

void bootstrap_median(int m, double *out, const double *x, const uint32_t *table) {
  simulate(m, out, table, resampled_median, x);
}

static double payoff(Stream *s, const void *data) {
  int steps = *(const int *)data;
  double drift = 0.03 / steps, volatility = 0.2 / sqrt(steps), walk = 0, sum = 0;
  for (int k = 0; k < steps; k++) {
    walk += drift + volatility * normal(s);
    sum += 100 * exp(walk);
  }
  return fmax(sum / steps - 100, 0);
}

void asian_option(int m, double *out, int steps, const uint32_t *table) { simulate(m, out, table, payoff, &steps); }
