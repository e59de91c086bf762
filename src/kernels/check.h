/* Kernels that check structure. None trusts what it has not checked, so none reads
 * out of bounds. */
#include "portable.h"

#define FINDING(field) (a.findings + __builtin_offsetof(struct k_findings, field))
#define ADD_TO_COUNT(amount)                                                                       \
    ATOMIC_ADD(FINDING(counts) + (k_word)(thread.number % K_SLOTS) * 4 * sizeof(k_word), amount)

/* A thread's positions only grow, so its first is all that it needs to report. */
HELPER k_word keep_first(k_word kept, int found, k_int position) {
    return !kept && found ? ~(k_word)position : kept;
}

HELPER void report(k_address finding, k_word kept) {
    if (kept && *AT(volatile k_word, finding) < kept)
        ATOMIC_MAX(finding, kept);
}

HELPER int outside(k_int index, k_int base, k_int limit) {
    return (k_word)index - (k_word)base >= (k_word)limit;
}

/* cuSPARSE can go wrong on a tile that spans exactly 32 rows. This is the largest size of tile that
 * could start in a row and do so. The last tile is cut short, so there any size could. */
HELPER k_word tile_of_32_rows(struct k_check_offsets a, k_int row) {
    if (row + 32 > a.rows)
        return 0;
    k_word start = (k_word)index_at(a.offsets, row) - (k_word)a.base;
    k_word next = (k_word)index_at(a.offsets, row + 1) - (k_word)a.base;
    k_word end = (k_word)index_at(a.offsets, row + 32) - (k_word)a.base;
    if ((start + K_CSR_TILE_UNIT - 1) / K_CSR_TILE_UNIT * K_CSR_TILE_UNIT >= next)
        return 0;
    return end == (k_word)a.count ? ~(k_word)0 : end - start;
}

KERNEL(check_offsets) {
    k_word largest_tile = 0;
    k_word bad = 0;
    k_word empty = 0;
    k_int descents = 0;
    EACH_MATRIX(m, a.batch) {
        struct k_check_offsets one = a;
        one.offsets = indices_from(a.offsets, m * a.offsets_stride);
        one.indices = indices_from(a.indices, m * a.indices_stride);
        EACH(i, a.rows + 1) {
            k_int offset = index_at(one.offsets, i);
            k_int before = i ? index_at(one.offsets, i - 1) : a.base;
            int wrong = outside(offset, a.base, a.count + 1) || offset < before ||
                        (i == 0 && offset != a.base) ||
                        (i == a.rows && offset != a.base + a.count) ||
                        (a.multiple_of > 1 && (offset - a.base) % a.multiple_of);
            bad = keep_first(bad, wrong, m * a.offsets_stride + i);
            empty = keep_first(empty, i && offset == before, i - 1);
            k_word tile = tile_of_32_rows(one, i);
            largest_tile = tile > largest_tile ? tile : largest_tile;
            k_int start = wrong ? 0 : offset - a.base;
            if (a.indices.at && offset != before && start > 0 && start < a.count)
                descents += index_at(one.indices, start) <= index_at(one.indices, start - 1);
        }
    }
    report(FINDING(bad_offset), bad);
    report(FINDING(empty_row), empty);
    report(FINDING(tile_of_32_rows), largest_tile);
    if (descents)
        ADD_TO_COUNT(-descents);
}

HELPER void check_entries(struct k_check_indices a, struct k_thread thread) {
    k_word bad_index = 0;
    k_word bad_row = 0;
    k_word row_descent = 0;
    k_word disorder = 0;
    k_int descents = 0;
    EACH_MATRIX(m, a.batch) {
        EACH(entry, a.count) {
            k_int i = m * a.stride + entry;
            k_int index = index_at(a.indices, i);
            int descends = (index <= index_at(a.indices, i - (entry > 0))) & (entry > 0);
            bad_index = keep_first(bad_index, outside(index, a.base, a.limit), i);
            if (a.rows.at) {
                k_int row = index_at(a.rows, i);
                k_int before = index_at(a.rows, i - (entry > 0));
                bad_row = keep_first(bad_row, outside(row, a.base, a.row_limit), i);
                row_descent = keep_first(row_descent, row < before, i);
                descends = row < before || (row == before && descends);
                disorder = keep_first(disorder, descends, i);
            }
            descents += descends;
        }
    }
    report(FINDING(bad_index), bad_index);
    report(FINDING(bad_row), bad_row);
    report(FINDING(row_descent), row_descent);
    report(FINDING(disorder), disorder);
    if (descents)
        ADD_TO_COUNT(descents);
}

/* The usual case has constants, so that the compiler drops the branches on them. */
KERNEL(check_indices) {
    if (a.indices.wide || a.rows.at) {
        check_entries(a, thread);
    } else {
        a.indices.wide = 0;
        a.rows.at = 0;
        check_entries(a, thread);
    }
}

KERNEL(check_padding) {
    k_int entries = 0;
    if (*AT(k_word, FINDING(bad_offset)))
        return;
    EACH(row, a.stored_rows) {
        k_int i = row * a.width;
        k_int end = i + a.width;
        k_int step = 1;
        if (a.offsets.at) {
            i = index_at(a.offsets, row / a.slice_size) - a.base + row % a.slice_size;
            end = index_at(a.offsets, row / a.slice_size + 1) - a.base;
            step = a.slice_size;
        }
        for (int padded = row >= a.rows; i < end; i += step) {
            k_int index = index_at(a.indices, i);
            if (index == -1)
                padded = 1;
            else if (outside(index, a.base, a.limit))
                report(FINDING(bad_index), ~(k_word)i);
            else if (padded)
                report(FINDING(bad_padding), ~(k_word)i);
            else
                entries++;
        }
    }
    if (entries)
        ADD_TO_COUNT(entries);
}

HELPER int is_near(struct k_indices indices, k_int one, k_int other) {
    return !outside(index_at(indices, one) - index_at(indices, other), -4, 9);
}

KERNEL(profile_rows) {
    k_int longest = 0;
    k_int coherent = 0;
    EACH(row, a.rows) {
        k_int start = index_at(a.offsets, row) - a.base;
        k_int end = index_at(a.offsets, row + 1) - a.base;
        k_int before = row ? index_at(a.offsets, row - 1) - a.base : start;
        longest = end - start > longest ? end - start : longest;
        if (before < start && start < end)
            coherent += is_near(a.indices, before, start) &&
                        is_near(a.indices, start - 1, end - 1) &&
                        is_near(a.indices, (before + start) / 2, (start + end) / 2);
    }
    report(FINDING(longest_row), (k_word)longest);
    if (coherent)
        ADD_TO_COUNT(coherent);
}

KERNEL(find_repeat) {
    EACH(i, a.count) {
        k_int index = index_at(a.indices, i) - a.base;
        unsigned bit = 1U << (index % 32);
        if ((unsigned)ATOMIC_OR(a.seen + (k_word)(index / 32) * 4, bit) & bit)
            report(FINDING(disorder), ~(k_word)index);
    }
}

KERNEL(find_diagonal) {
    EACH(row, a.rows) {
        k_int end = index_at(a.offsets, row + 1) - a.base;
        k_int i = lower_bound(a.indices, index_at(a.offsets, row) - a.base, end, row + a.base);
        AT(k_int, a.positions)[row] = i < end && index_at(a.indices, i) == row + a.base ? i : -1;
    }
}

KERNEL(check_diagonal) {
    k_word bad = 0;
    EACH(row, a.rows) {
        k_int position = AT(const k_int, a.positions)[row];
        int zero = 1;
        int finite = 1;
        for (k_int i = position * a.parts; position >= 0 && i < (position + 1) * a.parts; i++) {
            double part = a.wide ? AT(const double, a.values)[i] : AT(const float, a.values)[i];
            zero &= part == 0;
            finite &= part * 0 == 0;
        }
        bad = keep_first(bad, zero || (a.is_factor && !finite), row);
    }
    report(a.first, bad);
}
