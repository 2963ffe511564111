/* libFuzzer's entry points, and the frame of one run. */
#include "fuzz/harness.h"

#include <stdio.h>
#include <stdlib.h>

#include "simd/decoding.h"

#define MEMORY_CAP (48 << 20)

/* A reader may take a few blocks of fixed size, and this much for each byte of its input. */
#define MODEST_START (16 << 20)
#define MODEST_RATIO 2000

#define MUTATED_AT_ONCE 16

int LLVMFuzzerInitialize(const int *count, char ***arguments);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed);
size_t LLVMFuzzerMutate(uint8_t *bytes, size_t size, size_t capacity);

static nock_options *limits;
static bool has_met_cap; /* in this run */

void fault(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    print_error("fault: ");
    vprint_error(format, arguments);
    print_error("\n");
    va_end(arguments);
    abort();
}

bool succeeds(nock_status status)
{
    if (status == NOCK_OK)
        return true;
    if (test_error.status != status || !test_error.message[0])
        fault("\"%s\" came with no message", nock_status_name(status));
    test_error.status = NOCK_OK;
    has_met_cap |= status == NOCK_ERROR_MEMORY;
    return false;
}

bool fits(nock_status status)
{
    if (status != NOCK_OK && status != NOCK_ERROR_LIMIT && status != NOCK_ERROR_MEMORY)
        fault("%s: %s", nock_status_name(status), test_error.message);
    return succeeds(status);
}

int choose(fuzz_run *run, int64_t limit)
{
    REQUIRE(run->chosen < CHOICE_BYTES);
    return (int)(run->choices[run->chosen++] % limit);
}

void choose_simd_level(fuzz_run *run)
{
    int64_t level = SIMD_LEVEL_COUNT - 1 - choose(run, SIMD_LEVEL_COUNT);
    while (!simd_use_level((simd_level)level))
        level--;
}

void apply_setting(nock_options *options, const char *setting)
{
    char name[64];
    int size = (int)strcspn(setting, "=");
    (void)snprintf(name, sizeof name, "%.*s", size, setting);
    OK(nock_options_set_string(options, name, setting + size + 1, &test_error));
}

nock_options *choose_options(fuzz_run *run, const char *const *settings, int count)
{
    nock_options *options;
    OK(nock_options_create(NULL, &options, &test_error));
    for (int i = 0; i < count; i++) {
        int64_t choice = choose(run, count_settings(settings) + 1);
        if (choice > 0)
            apply_setting(options, settings[choice - 1]);
    }
    return own(run, options);
}

void *own(fuzz_run *run, void *handle)
{
    OK(handles_push(NULL, &run->held, handle, &test_error));
    return handle;
}

void require_modest_memory(const fuzz_run *run)
{
    int64_t peak = nock_context_peak_bytes(run->ctx);
    if (peak > MODEST_START + MODEST_RATIO * run->size || has_met_cap)
        fault("%" PRId64 " bytes of input took %" PRId64 " of memory; %s", run->size, peak,
              test_error.message);
}

/* `PROGRAM --seeds FOLDER` writes the seeds there, and FOLDER.words beside it. */
int LLVMFuzzerInitialize(const int *count, char ***arguments)
{
    OK(nock_options_create(NULL, &limits, &test_error));
    OK(nock_options_set_int64(limits, "threads", 1, &test_error));
    OK(nock_options_set_int64(limits, "memory_limit", MEMORY_CAP, &test_error));
    OK(nock_options_set_int64(limits, "max_metadata_bytes", 64 << 10, &test_error));
    OK(nock_options_set_int64(limits, "max_frame_bytes", 256 << 10, &test_error));
    OK(nock_options_set_int64(limits, "max_record_bytes", 2 << 10, &test_error));
    if (this_target.start)
        this_target.start();
    if (*count == 3 && strcmp((*arguments)[1], "--seeds") == 0) {
        seeds_start((*arguments)[2]);
        this_target.write_seeds();
        exit(release_kept(NULL));
    }
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    if (size < CHOICE_BYTES)
        return 0;
    fuzz_run run = {.size = (int64_t)size - CHOICE_BYTES, .choices = bytes};
    run.seed = decoding()->crc32(0, bytes, (int64_t)size);
    run.bytes = malloc(run.size);
    memcpy(run.bytes, bytes + CHOICE_BYTES, run.size);
    test_error = (nock_error){0};
    has_met_cap = false;
    OK(nock_context_create(NULL, NULL, limits, &run.ctx, &test_error));
    int64_t at_rest = nock_context_bytes_in_use(run.ctx);

    run.mode = choose(&run, UINT8_MAX + 1);
    choose_simd_level(&run);
    this_target.run(&run);

    handles_clear(&run.held);
    if (nock_context_bytes_in_use(run.ctx) != at_rest)
        fault("%" PRId64 " bytes leak", nock_context_bytes_in_use(run.ctx) - at_rest);
    nock_context_release(run.ctx);
    free(run.bytes);
    return 0;
}

/* A length is often stated in several places, which must agree. */
static void change_everywhere(uint8_t *bytes, int64_t size, int64_t start, uint64_t *seed)
{
    static const int64_t extremes[] = {0, INT16_MAX, INT32_MAX, INT64_C(1) << 60, INT64_MAX - 1};
    int64_t old;

    if (!range_fits(start, sizeof old, size))
        return;
    memcpy(&old, bytes + start, sizeof old);
    uint64_t changed =
        random_below(seed, 2) ? old : extremes[random_below(seed, COUNT_OF(extremes))];
    changed += random_below(seed, 3) - 1;
    for (uint8_t *next = bytes; (next = memmem(next, bytes + size - next, &old, sizeof old));
         next += sizeof old) {
        if (random_below(seed, 8) > 0)
            memcpy(next, &changed, sizeof old);
    }
}

/* A byte put in or taken out spoils the choices and every offset after it. */
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t size, size_t capacity, unsigned seed)
{
    uint64_t state = seed;
    int64_t way = random_below(&state, 16);

    if (size <= CHOICE_BYTES)
        return LLVMFuzzerMutate(bytes, size, capacity);
    if (way == 0) {
        bytes[random_below(&state, CHOICE_BYTES)] = (uint8_t)(random_next(&state) * (seed & 1));
        return size;
    }
    bytes += CHOICE_BYTES;
    int64_t rest = (int64_t)size - CHOICE_BYTES;
    if (way <= 2 || !this_target.has_offsets)
        return CHOICE_BYTES + LLVMFuzzerMutate(bytes, rest, capacity - CHOICE_BYTES);

    int64_t start = random_below(&state, rest);
    int64_t count = min_int64(MUTATED_AT_ONCE, rest - start);
    if (way <= 4)
        change_everywhere(bytes, rest, start - start % 8, &state);
    else if (way <= 8)
        bytes[start] = (uint8_t)(bytes[start] + random_below(&state, 17) - 8);
    else
        LLVMFuzzerMutate(bytes + start, count, count);
    return size;
}
