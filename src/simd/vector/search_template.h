/* Finding bytes in bytes. A place is a candidate only if the needle's first, middle and last bytes
 * all match there, which a vector of places tests at once. */

static int64_t find_bytes(const uint8_t *data, int64_t size, const uint8_t *needle,
                          int64_t needle_size)
{
    int64_t middle = needle_size / 2;
    int64_t last = needle_size - 1;
    vec wanted[] = {broadcast(1, needle[0]), broadcast(1, needle[middle]),
                    broadcast(1, needle[last])};
    int64_t done = 0;

    for (; needle_size <= LONGEST_VECTOR_NEEDLE && done + last + VECTOR_BYTES <= size;
         done += VECTOR_BYTES) {
        const uint8_t *at = data + done;
        prefetch_ahead(at, VECTOR_BYTES);
        vec differences = (load(at) ^ wanted[0]) | (load(at + middle) ^ wanted[1]) |
                          (load(at + last) ^ wanted[2]);
        for (uint64_t places = equal_lanes(1, differences, (vec){0}); places;
             places &= places - 1) {
            int place = __builtin_ctzll(places);
            if (needle_size <= 3 || memcmp(at + place, needle, (size_t)last) == 0)
                return done + place;
        }
    }
    return done + portable()->find_bytes(data + done, size - done, needle, needle_size);
}

static void install_search(simd_table *table)
{
    table->find_bytes = find_bytes;
}
