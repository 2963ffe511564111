/* Copying past the caches. Such a store need not read its line first, which
 * saves a third of the traffic of a copy. */

static void stream(void *out, const void *bytes, int64_t size)
{
    uint8_t *to = out;
    const uint8_t *from = bytes;
    int64_t done = (int64_t)(-(uintptr_t)out % CACHE_LINE);
    done = done < size ? done : size;
    if (done > 0)
        memcpy(to, from, (size_t)done);
    for (; size - done >= CACHE_LINE; done += CACHE_LINE) {
        prefetch_ahead(from + done, CACHE_LINE);
        UNROLL
        for (int part = 0; part < CACHE_LINE; part += VECTOR_BYTES)
            store_past_caches(to + done + part, load(from + done + part));
    }
    if (done < size)
        memcpy(to + done, from + done, (size_t)(size - done));
}
