/* Version text by example, and every parser under seeded mutation. */
#include "base/version.h"
#include "fuzz/parsers.h"
#include "support/linker_cache.h"
#include "support/sandbox.h"

TEST(versions_are_read_strictly) {
    int version;
    assert_int_equal(csl_version_parse("12.5.10.65", &version), 4);
    assert_int_equal(version, CSL_VERSION(12, 5, 10));
    assert_int_equal(csl_version_parse("12", &version), 1);
    assert_int_equal(version, CSL_VERSION(12, 0, 0));
    const char *const bad[] = {"",          "12.",  ".5",      "12..5",
                               "-1",        "+12",  " 12",     "12.x",
                               "1.2.3.4.5", "1000", "12.1000", "99999999999999999999",
                               "0"};
    for (size_t i = 0; i < COUNT(bad); i++)
        assert_int_equal(csl_version_parse(bad[i], &version), 0);
}

/* Changes a few bytes, mostly in the first `hot`, feeds the result, and puts them back. */
static void mutate(void (*feed)(const char *, size_t), char *data, size_t size, size_t hot) {
    static const char edges[] = {0, 1, '.', '/', 0x7f, (char)0x80, (char)0xff};
    uint64_t seed = 1;
    for (int round = 0; round < 4000; round++) {
        size_t places[4];
        char saved[4];
        for (size_t i = 0; i < 4; i++) {
            uint64_t random = next_random(&seed);
            places[i] = (random >> 16) % (i ? hot : size);
            saved[i] = data[places[i]];
            data[places[i]] =
                (char)(random & 1 ? edges[random / 2 % sizeof edges] : (char)(random >> 8));
        }
        feed(data, round % 8 ? size : next_random(&seed) % size);
        for (size_t i = 4; i-- > 0;)
            data[places[i]] = saved[i];
    }
}

SANDBOXED(mutated_input_gives_sane_results) {
    size_t size;
    char *elf = read_fake("jit-13", &size);
    mutate(feed_elf, elf, size, 1024);
    for (int old = 0; old < 2; old++) {
        char cache[8192] = "";
        size = make_linker_cache(cache, "/usr/lib/libcuda.so.1", old);
        mutate(feed_linker_cache, cache, size, size);
    }
    char text[] = "12.5.10.65\0#define CUSPARSE_VER_MAJOR 12 é";
    mutate(feed_text, text, sizeof text, sizeof text);
}

RUN_TESTS(T(versions_are_read_strictly), T(mutated_input_gives_sane_results))
