/* The inner loops of reading Parquet. */
#include "simd/decoding_trial.h"

static uint32_t value_at(const uint8_t *bytes, int64_t bit, int width)
{
    uint32_t value = 0;
    for (int i = 0; i < width; i++)
        value |= (uint32_t)bits_get((bits){bytes, bit}, i) << i;
    return value;
}

/* A result whose room has the slack that unpacking may spoil. */
static result unpacked_result(trial *each)
{
    result out = new_result(each, (each->count + UNPACK_SLACK) * 4);
    out.size = each->count * 4;
    return out;
}

static uint32_t *random_indices(trial *each, int64_t limit)
{
    uint32_t *indices = guarded(each, each->count * 4);
    for (int64_t row = 0; row < each->count; row++)
        indices[row] = (uint32_t)random_below(&each->seed, limit);
    return indices;
}

TEST(values_of_every_width_unpack_from_any_bit)
{
    FOR_EACH_TRIAL (each) {
        int width = (int)random_below(&each.seed, 33);
        int64_t bit = each.bit_offset * width;
        int64_t size = bits_byte_count(bit + each.count * width);
        const uint8_t *bytes = random_bytes(&each, size);
        result out = unpacked_result(&each);
        for (int64_t row = 0; row < each.count; row++)
            put_integer(4, out.expected, row, value_at(bytes, bit + row * width, width));
        FOR_EACH_DECODING (routines) {
            routines->unpack(bytes, bytes + size, bit, width, each.count, (uint32_t *)out.found);
            check_result(&each, out);
        }
    }
}

/* Writes runs that hold at least the trial's values, and returns their size. */
static int64_t write_runs(trial *each, int width, uint8_t *bytes, uint8_t *values)
{
    int64_t size = 0;
    for (int64_t row = 0; row < each->count;) {
        bool is_packed = random_below(&each->seed, 2);
        int64_t length = random_below(&each->seed, is_packed ? 5 : 64);
        uint64_t value = random_next(&each->seed) & low_bits(width);
        bytes[size++] = (uint8_t)(length << 1 | is_packed);
        uint8_t *body = bytes + size;
        for (int64_t i = 0; i < (is_packed ? length * width : bits_byte_count(width)); i++)
            bytes[size++] = (uint8_t)(is_packed ? random_next(&each->seed) : value >> 8 * i);
        for (int64_t i = 0; i < length * (is_packed ? 8 : 1) && row < each->count; i++)
            put_integer(4, values, row++,
                        is_packed ? value_at(body, i * width, width) : (int64_t)value);
    }
    return size;
}

TEST(runs_unpack_in_any_instalments_and_stop_where_the_bytes_end)
{
    FOR_EACH_TRIAL (each) {
        int width = (int)random_below(&each.seed, 33);
        result out = unpacked_result(&each);
        uint8_t *written = guarded(&each, 1 << 16);
        int64_t size = write_runs(&each, width, written, out.expected);
        uint8_t *bytes = memcpy(guarded(&each, size), written, size);
        int64_t first = random_below(&each.seed, each.count + 1);
        FOR_EACH_DECODING (routines) {
            hybrid_runs runs = {bytes, bytes + size, width};
            uint32_t *found = (uint32_t *)out.found;
            assert_int_equal(routines->unpack_runs(&runs, first, found), first);
            assert_int_equal(routines->unpack_runs(&runs, each.count - first, found + first),
                             each.count - first);
            check_result(&each, out);
            assert_true(routines->unpack_runs(&runs, 100, (uint32_t *)written) < 64);
        }
    }
}

TEST(each_index_gives_its_value)
{
    for (int log_width = 0; log_width < 6; log_width++) {
        int64_t width = 1 << log_width;
        FOR_EACH_TRIAL (each) {
            int64_t size = 1 + random_below(&each.seed, 40);
            const uint8_t *values = random_bytes(&each, size * width);
            const uint32_t *indices = random_indices(&each, size);
            result out = new_result(&each, each.count * width);
            for (int64_t row = 0; row < each.count; row++)
                memcpy(out.expected + row * width, values + indices[row] * width, width);
            FOR_EACH_DECODING (routines) {
                routines->look_up[log_width](values, size, indices, each.count, out.found);
                check_result(&each, out);
            }
        }
    }
}

TEST(short_strings_lose_their_padding)
{
    FOR_EACH_TRIAL (each) {
        int64_t size = 1 + random_below(&each.seed, 30);
        uint64_t *words = guarded(&each, size * 8);
        for (int64_t i = 0; i < size; i++)
            words[i] = (random_next(&each.seed) | UINT64_C(0x0101010101010101)) &
                       low_bits(8 * random_below(&each.seed, 9));
        const uint32_t *indices = random_indices(&each, size);
        result out = new_result(&each, each.count * 8 + 64);
        out.size = 0;
        for (int64_t row = 0; row < each.count; row++) {
            for (uint64_t word = words[indices[row]]; word; word >>= 8)
                out.expected[out.size++] = (uint8_t)word;
        }
        FOR_EACH_DECODING (routines) {
            routines->look_up_words(words, size, indices, each.count, out.found);
            check_result(&each, out);
        }
    }
}

TEST(the_highest_value_is_found)
{
    FOR_EACH_TRIAL (each) {
        const uint32_t *values = (const uint32_t *)random_bytes(&each, each.count * 4);
        int64_t highest = 0;
        for (int64_t row = 0; row < each.count; row++)
            highest = max_int64(highest, values[row]);
        FOR_EACH_DECODING (routines)
            assert_int_equal(routines->highest(values, each.count), highest);
    }
}

TEST(writing_through_copies_to_any_alignment)
{
    FOR_EACH_TRIAL (each) {
        result out = {guarded(&each, each.count), random_bytes(&each, each.count), each.count};
        FOR_EACH_DECODING (routines) {
            routines->write_through(out.found, out.expected, out.size);
            check_result(&each, out);
        }
    }
}

TEST(running_sums_wrap)
{
    FOR_EACH_TRIAL (each) {
        const uint32_t *values = (const uint32_t *)random_bytes(&each, each.count * 4);
        result out = new_result(&each, each.count * 4);
        uint32_t sum = 7;
        for (int64_t row = 0; row < each.count; row++)
            put_integer(4, out.expected, row, sum += values[row]);
        FOR_EACH_DECODING (routines) {
            routines->accumulate(memcpy(out.found, values, out.size), each.count, 7);
            check_result(&each, out);
        }
    }
}

TEST(values_spread_to_the_valid_rows)
{
    for (int log_width = 0; log_width < 6; log_width++) {
        int64_t width = 1 << log_width;
        FOR_EACH_TRIAL (each) {
            const uint8_t *values = random_bytes(&each, each.count * width);
            bits validity = random_bits(&each, each.bit_offset);
            result out = new_result(&each, each.count * width);
            int64_t valid = 0;
            for (int64_t row = 0; row < each.count; row++) {
                if (bits_get(validity, row))
                    memcpy(out.expected + row * width, values + valid++ * width, width);
            }
            FOR_EACH_DECODING (routines) {
                memcpy(out.found, values, valid * width);
                routines->spread[log_width](out.found, validity, each.count, valid);
                check_result(&each, out);
            }
        }
    }
}

TEST(streams_join_into_values)
{
    FOR_EACH_TRIAL (each) {
        int64_t width = 1 + random_below(&each.seed, 9);
        int64_t stride = each.count + each.bit_offset;
        const uint8_t *streams = random_bytes(&each, stride * (width - 1) + each.count);
        result out = new_result(&each, each.count * width);
        for (int64_t i = 0; i < out.size; i++)
            out.expected[i] = streams[i % width * stride + i / width];
        FOR_EACH_DECODING (routines) {
            routines->join_streams(streams, stride, width, each.count, out.found);
            check_result(&each, out);
        }
    }
}

TEST(a_rank_counts_the_items_before_its_start)
{
    FOR_EACH_TRIAL (each) {
        bits starts = random_bits(&each, each.bit_offset);
        bits items = random_bits(&each, 3);
        result out = new_result(&each, 4 * simd()->bits_count(starts, each.count));
        for (int64_t row = 0, next = 0, before = 0; row < each.count; row++) {
            if (bits_get(starts, row))
                put_integer(4, out.expected, next++, before);
            before += bits_get(items, row);
        }
        FOR_EACH_DECODING (routines) {
            routines->rank(starts, items, each.count, (int32_t *)out.found);
            check_result(&each, out);
        }
    }
}

TEST(the_checksum_is_that_of_gzip)
{
    assert_int_equal(decoding()->crc32(0, (const uint8_t *)"123456789", 9), 0xCBF43926);
    FOR_EACH_TRIAL (each) {
        const uint8_t *bytes = random_bytes(&each, each.count);
        int64_t first = random_below(&each.seed, each.count + 1);
        uint32_t rest = UINT32_MAX;
        for (int64_t bit = 0; bit < each.count * 8; bit++)
            rest = (rest >> 1) ^ ((rest & 1) != bits_get((bits){bytes}, bit) ? 0xEDB88320 : 0);
        FOR_EACH_DECODING (routines) {
            uint32_t crc = routines->crc32(0, bytes, first);
            assert_int_equal(routines->crc32(crc, bytes + first, each.count - first), ~rest);
        }
    }
}

TEST(long_checksums_agree_at_every_level)
{
    uint8_t bytes[2000];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)random_next(&seed);
    for (int64_t size = 250; size < COUNT_OF(bytes); size += 7) {
        FOR_EACH_DECODING (routines)
            assert_int_equal(routines->crc32(5, bytes + 1, size),
                             simd_scalar_crc32(5, bytes + 1, size));
#ifdef __x86_64__
        /* A processor with wider multiplications gives this one only what those leave. */
        if (simd_table_of(SIMD_AVX2))
            assert_int_equal(simd_avx2_crc32(5, bytes + 1, size),
                             simd_scalar_crc32(5, bytes + 1, size));
#endif
    }
}

TEST(a_copy_with_a_checksum_suits_any_alignment)
{
    uint8_t bytes[1000];
    uint64_t seed = 1;
    for (size_t i = 0; i < sizeof bytes; i++)
        bytes[i] = (uint8_t)random_next(&seed);
    for (int64_t size = 0; size < COUNT_OF(bytes); size++) {
        uint8_t expected[sizeof bytes + 128] = {0};
        int64_t start = random_below(&seed, 64);
        memcpy(expected + start, bytes + 1, size);
        FOR_EACH_DECODING (routines) {
            uint8_t found[sizeof expected] = {0};
            assert_int_equal(routines->copy_crc32(5, found + start, bytes + 1, size),
                             simd_scalar_crc32(5, bytes + 1, size));
            assert_memory_equal(found, expected, sizeof found);
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(values_of_every_width_unpack_from_any_bit),
        cmocka_unit_test(runs_unpack_in_any_instalments_and_stop_where_the_bytes_end),
        cmocka_unit_test(each_index_gives_its_value),
        cmocka_unit_test(short_strings_lose_their_padding),
        cmocka_unit_test(the_highest_value_is_found),
        cmocka_unit_test(writing_through_copies_to_any_alignment),
        cmocka_unit_test(running_sums_wrap),
        cmocka_unit_test(values_spread_to_the_valid_rows),
        cmocka_unit_test(streams_join_into_values),
        cmocka_unit_test(a_rank_counts_the_items_before_its_start),
        cmocka_unit_test(the_checksum_is_that_of_gzip),
        cmocka_unit_test(long_checksums_agree_at_every_level),
        cmocka_unit_test(a_copy_with_a_checksum_suits_any_alignment),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
