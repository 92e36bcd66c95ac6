/* Exact sums of stored samples and of their squares: all that a first-order t-test needs. */

#include <stddef.h>
#include <stdint.h>

/* The sums of this many columns stay in the first-level cache. */
#define STRIP        1024
#define ROWS_AT_ONCE 4

void add_rows(int64_t *sums, int64_t *squares, size_t width, const int16_t *const *rows,
              size_t height);

static const int16_t blank[STRIP];

static void add_strip(int64_t *restrict sums, int64_t *restrict squares, size_t width,
                      const int16_t *const rows[ROWS_AT_ONCE])
{
    const int16_t *a = rows[0];
    const int16_t *b = rows[1];
    const int16_t *c = rows[2];
    const int16_t *d = rows[3];
    for (size_t i = 0; i < width; i++) {
        /* Two squares add up to at most 2^31. */
        uint32_t first = (uint32_t)(a[i] * a[i]) + (uint32_t)(b[i] * b[i]);
        uint32_t second = (uint32_t)(c[i] * c[i]) + (uint32_t)(d[i] * d[i]);
        sums[i] += a[i] + b[i] + c[i] + d[i];
        squares[i] += (int64_t)first + second;
    }
}

void add_rows(int64_t *sums, int64_t *squares, size_t width, const int16_t *const *rows,
              size_t height)
{
    for (size_t left = 0; left < width; left += STRIP) {
        size_t columns = width - left < STRIP ? width - left : STRIP;
        for (size_t top = 0; top < height; top += ROWS_AT_ONCE) {
            const int16_t *strips[ROWS_AT_ONCE];
            for (size_t i = 0; i < ROWS_AT_ONCE; i++) {
                strips[i] = top + i < height ? rows[top + i] + left : blank;
            }
            add_strip(sums + left, squares + left, columns, strips);
        }
    }
}
