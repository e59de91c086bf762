/* The lists that share out rows among the tuned kernels' blocks, which only a GPU can follow. */
#include "kernels/divide.h"
#include "support/testing.h"

enum { MOST_ROWS = 300, CAPACITY = 16 };

struct divided {
    int rows, offsets[MOST_ROWS + 1];
    struct k_division division;
    int list[1 << 16];
    int times[MOST_ROWS * 70]; /* that each entry is taken */
    int slots[1 << 14];        /* the row that carries a sum there, plus 1 */
};

static void divide(struct divided *d, uint64_t seed, struct k_division division) {
    *d = (struct divided){1 + (int)(next_random(&seed) % MOST_ROWS), .division = division};
    uint64_t longest = 1 + next_random(&seed) % 69;
    for (int row = 0; row < d->rows; row++)
        d->offsets[row + 1] =
            d->offsets[row] + (int)(next_random(&seed) % (next_random(&seed) % 3 ? 4 : longest));
    d->division.list = (uintptr_t)d->list;
    if (division.tile_weight)
        d->division.tiles = K_PARTS(d->offsets[d->rows] + d->rows, division.tile_weight);
    const struct k_divide_rows arguments = {
        .offsets = {(uintptr_t)d->offsets}, .division = d->division, .rows = d->rows, .batch = 1};
    for (k_int thread = 2; thread >= 0; thread--)
        divide_rows(arguments, (struct k_thread){thread, 3, 0, 1});
}

static struct range row_of(const struct divided *d, int row) {
    return (struct range){d->offsets[row], d->offsets[row + 1] - d->offsets[row]};
}

static void take(struct divided *d, k_int first, k_int end) {
    for (k_int i = first; i < end; i++)
        d->times[i]++;
}

static void carry(struct divided *d, k_int slot, int row) {
    assert_int_equal(d->slots[slot], 0);
    d->slots[slot] = row + 1;
}

/* Every entry is taken once, and every sum that is carried is picked up by its own row. */
static void expect_whole_product(struct divided *d) {
    for (int i = 0; i < d->offsets[d->rows]; i++)
        assert_int_equal(d->times[i], 1);
    for (int i = 0; i < d->list[0]; i++) {
        struct k_piece piece = read_piece(d->division, d->division.list, i);
        struct range row = row_of(d, piece.row);
        for (int part = 0; piece.part == 1 && part < parts_of(d->division, piece.row, row);
             part++) {
            k_int slot = slot_of(window_of(d->division, piece.row, row.first), part);
            assert_int_equal(d->slots[slot], piece.row + 1);
            d->slots[slot] = 0;
        }
    }
    for (size_t slot = 0; slot < COUNT(d->slots); slot++)
        assert_int_equal(d->slots[slot], 0);
}

static void walk_tile(struct divided *d, int number, int *written) {
    const struct k_tile *tile = (const struct k_tile *)d->list + 1 + number;
    assert_in_range(tile->end_entry - tile->first_entry, 0, CAPACITY);
    for (int row = tile->first_row; row < tile->end_row; row++) {
        int goes_on = d->offsets[row] < tile->first_entry;
        int overruns = d->offsets[row + 1] > tile->end_entry;
        take(d, goes_on ? tile->first_entry : d->offsets[row],
             overruns ? tile->end_entry : d->offsets[row + 1]);
        if (goes_on || overruns)
            carry(d, slot_of(number - goes_on, goes_on), row);
        written[row] += !goes_on;
    }
}

TEST(tiles_take_each_row_and_entry_once) {
    static struct divided d;
    for (uint64_t seed = 0; seed < 3000; seed++) {
        int written[MOST_ROWS] = {0};
        divide(&d, seed,
               (struct k_division){.longest = CAPACITY, .tile_weight = CAPACITY - (int)(seed % 9)});
        for (int tile = 0; tile < d.division.tiles; tile++)
            walk_tile(&d, tile, written);
        for (int row = 0; row < d.rows; row++)
            assert_int_equal(written[row], 1);
        expect_whole_product(&d);
    }
}

TEST(pieces_take_the_entries_of_long_rows_once) {
    static struct divided d;
    for (uint64_t seed = 0; seed < 1000; seed++) {
        divide(&d, seed, (struct k_division){.longest = 1 + (int)(seed % 20), .piece_bits = 3});
        for (int row = 0; row < d.rows; row++)
            if (row_of(&d, row).count <= d.division.longest)
                take(&d, d.offsets[row], d.offsets[row + 1]);
        for (int i = 0; i < d.list[0]; i++) {
            struct k_piece piece = read_piece(d.division, d.division.list, i);
            struct range row = row_of(&d, piece.row);
            struct range part = part_of(d.division, row, piece.part);
            take(&d, part.first, part.first + part.count);
            if (part.count < row.count)
                carry(&d, slot_of(row.first >> 3, piece.part), piece.row);
        }
        expect_whole_product(&d);
    }
}

TEST(indices_are_shortened_only_if_all_lie_within_reach) {
    for (int far = 32767; far <= 32768; far++) {
        const int offsets[] = {0, 1, 2};
        const int indices[] = {far, 0};
        unsigned short to[2];
        int failed = 0;
        shorten_indices((struct k_shorten_indices){.to = (uintptr_t)to,
                                                   .failed = (uintptr_t)&failed,
                                                   .offsets = {(uintptr_t)offsets},
                                                   .indices = {(uintptr_t)indices},
                                                   .tiles = 2,
                                                   .rows_each = 1,
                                                   .rows = 2},
                        (struct k_thread){0, 1, 0, 1});
        assert_int_equal(failed, far > 32767);
        assert_int_equal(to[1], 0x8000 - 1);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {T(tiles_take_each_row_and_entry_once),
                                       T(pieces_take_the_entries_of_long_rows_once),
                                       T(indices_are_shortened_only_if_all_lie_within_reach)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
