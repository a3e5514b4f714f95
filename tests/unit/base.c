#include "base/map.h"
#include "base/text.h"

#include "tests/unit/unit.h"

static void text_grows_across_formats(void **state UNUSED)
{
    text_buffer text = {0};
    for (int i = 0; i < 100; i++)
        text_format(&text, "%0200d", i);
    assert_int_equal(text.count, 20000);
    assert_true(ends_with(text.items, "0099"));
    vector_free(&text);
}

static void strings_keep_their_numbers(void **state UNUSED)
{
    struct string_table table = {0};
    for (int round = 0; round < 2; round++) {
        for (uint32_t i = 0; i < 5000; i++) {
            AUTO_FREE char *name = string_format("name %u", i);
            assert_int_equal(string_table_intern(&table, name, strlen(name)), i);
        }
    }
    assert_int_equal(string_table_find(&table, "name 12", 6), 1);
    assert_int_equal(string_table_find(&table, "name", 4), NO_INDEX);
    string_table_free(&table);
}

static bool run_out(void *argument UNUSED)
{
    out_of_memory();
}

static void guarded_work_survives_exhaustion(void **state UNUSED)
{
    assert_false(memory_guarded(run_out, NULL));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(text_grows_across_formats),
        cmocka_unit_test(strings_keep_their_numbers),
        cmocka_unit_test(guarded_work_survives_exhaustion),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
