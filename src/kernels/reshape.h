/* Kernels that turn one checked structure into another. */
#include "element.h"

/* The row whose range holds this position. */
HELPER k_int row_of(struct k_indices offsets, k_int rows, k_int position) {
    return lower_bound(offsets, 0, rows, position + 1) - 1;
}

HELPER void expand_matrix(struct k_expand a, struct k_thread thread, k_int m) {
    a.offsets = indices_from(a.offsets, m * a.offsets_stride);
    a.row_indices = indices_from(a.row_indices, m * a.indices_stride);
    a.indices = indices_from(a.indices, m * a.indices_stride);
    EACH(i, a.count) {
        k_int row;
        k_int col;
        if (a.layout == K_BSR) {
            k_int block = i / (a.shape * a.shape);
            k_int major = i / a.shape % a.shape;
            k_int minor = i % a.shape;
            row = row_of(a.offsets, a.rows / a.shape, block + a.base) * a.shape +
                  (a.column_major_blocks ? minor : major);
            col = (index_at(a.indices, block) - a.base) * a.shape +
                  (a.column_major_blocks ? major : minor);
        } else if (a.layout == K_BLOCKED_ELL) {
            row = i / a.ell_cols;
            k_int block = row / a.shape * (a.ell_cols / a.shape) + i % a.ell_cols / a.shape;
            col = (index_at(a.indices, block) - a.base) * a.shape + i % a.shape;
        } else {
            col = index_at(a.indices, i) - a.base;
            if (a.layout == K_COO)
                row = index_at(a.row_indices, i) - a.base;
            else if (a.layout == K_COMPRESSED)
                row = row_of(a.offsets, a.rows, i + a.base);
            else
                row = row_of(a.offsets, (a.rows + a.shape - 1) / a.shape, i + a.base) * a.shape +
                      i % a.shape;
        }
        AT(int, a.to_rows)[m * a.count + i] = (int)(col < 0 ? a.rows : row + m * a.row_shift);
        AT(int, a.to_cols)[m * a.count + i] = (int)(col < 0 ? a.cols : col + m * a.col_shift);
    }
}

KERNEL(expand) {
    EACH_MATRIX(m, a.batch) {
        expand_matrix(a, thread, m);
    }
}

/* A block first finds the rows of its ends, which leaves a short search for each entry. */
KERNEL(list_rows) {
    const k_int share = (k_int)K_RUN * K_BLOCK;
    EACH(work, (a.count + share - 1) / share * K_BLOCK) {
        k_int first = work / K_BLOCK * share;
        k_int end = first + share < a.count ? first + share : a.count;
        k_int row = row_of(a.offsets, a.rows, first + a.base);
        k_int past = row_of(a.offsets, a.rows, end - 1 + a.base) + 1;
        for (k_int i = first + work % K_BLOCK; i < end; i += K_BLOCK) {
            row = lower_bound(a.offsets, row + 1, past, i + a.base + 1) - 1;
            AT(int, a.to_rows)[i] = (int)row;
        }
    }
}

KERNEL(compress) {
    EACH_MATRIX(m, a.batch) {
        struct k_indices numbers = indices_from(a.row_numbers, m * a.stride);
        EACH(row, a.rows + 1) {
            store_index(a.offsets, m * (a.rows + 1) + row,
                        a.to_base + lower_bound(numbers, 0, a.count, row + a.base + m * a.shift));
        }
    }
}

KERNEL(sum_chunks) {
    EACH(chunk, (a.count + K_CHUNK - 1) / K_CHUNK) {
        k_int sum = 0;
        for (k_int i = chunk * K_CHUNK; i < (chunk + 1) * K_CHUNK && i < a.count; i++)
            sum += AT(const k_int, a.numbers)[i];
        AT(k_int, a.sums)[chunk] = sum;
    }
}

KERNEL(spread_chunks) {
    EACH(chunk, (a.count + K_CHUNK - 1) / K_CHUNK) {
        k_int sum = a.sums ? AT(const k_int, a.sums)[chunk] : 0;
        for (k_int i = chunk * K_CHUNK; i < (chunk + 1) * K_CHUNK && i < a.count; i++) {
            k_int number = AT(k_int, a.numbers)[i];
            AT(k_int, a.numbers)[i] = sum;
            sum += number;
        }
    }
}

KERNEL(mark) {
    EACH(i, a.count + 1) {
        k_int keep = 0;
        if (i < a.count) {
            int row = AT(const int, a.rows)[i];
            int col = AT(const int, a.cols)[i];
            keep = !i || row != AT(const int, a.rows)[i - 1] || col != AT(const int, a.cols)[i - 1];
            keep = keep && (!a.lower_only || col <= row);
        }
        AT(k_int, a.marks)[i] = keep;
    }
}

KERNEL(compact) {
    EACH(i, a.count) {
        k_int to = AT(const k_int, a.marks)[i];
        if (AT(const k_int, a.marks)[i + 1] == to)
            continue;
        AT(int, a.to_rows)[to] = AT(const int, a.rows)[i];
        AT(int, a.to_cols)[to] = AT(const int, a.cols)[i];
        AT(int, a.to_positions)[to] = (int)i;
    }
}

KERNEL(sum_stretches) {
    EACH(stretch, a.count) {
        struct number sum = {-0.0, -0.0};
        ROLLED for (k_int i = stretch * K_STRETCH; i < (stretch + 1) * K_STRETCH; i++) sum =
            plus(sum, load_number(a.values, i, a.type));
        store_number(a.sums, stretch, K_C64, sum);
    }
}

KERNEL(sum_runs) {
    EACH(run, a.runs) {
        k_int i = AT(const int, a.starts)[run];
        k_int end = run + 1 < a.runs ? AT(const int, a.starts)[run + 1] : a.count;
        struct element e = load(a.values, i, size_of(a.type), 0);
        if (end - i > 1) {
            struct number sum = {-0.0, -0.0};
            ROLLED while (i < end) {
                int whole = i % K_STRETCH == 0 && end - i >= K_STRETCH;
                sum = plus(sum, whole ? load_number(a.stretches, i / K_STRETCH, K_C64)
                                      : load_number(a.values, i, a.type));
                i += whole ? K_STRETCH : 1;
            }
            e = element_of(sum, a.type);
        }
        store(a.to, run, size_of(a.type), e);
    }
}
