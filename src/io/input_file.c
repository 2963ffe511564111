/* Inputs from paths and descriptors: mapped, read by position, or read in order. */
#include <errno.h>
#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "io/descriptor.h"
#include "io/input.h"
#include "io/local.h"

typedef struct source_file {
    int descriptor;
    int64_t origin; /* the descriptor's position when we got it */
    int64_t size;   /* of the whole file */
} source_file;

typedef struct mapping {
    void *address;
    size_t size;
} mapping;

static nock_status file_read(void *state, void *bytes, int64_t capacity, int64_t *count,
                             nock_error *err)
{
    source_file *file = state;
    return descriptor_read(memory_context(file), file->descriptor, -1, bytes, capacity, count, err);
}

static nock_status file_read_at(void *state, int64_t position, void *bytes, int64_t capacity,
                                int64_t *count, nock_error *err)
{
    source_file *file = state;
    return descriptor_read(memory_context(file), file->descriptor, file->origin + position, bytes,
                           capacity, count, err);
}

static nock_status file_length(void *state, int64_t *length, nock_error *err)
{
    source_file *file = state;
    (void)err;
    *length = file->size - file->origin;
    return NOCK_OK;
}

static void file_release(void *state)
{
    source_file *file = state;
    close(file->descriptor);
    memory_free(file);
}

static void mapping_release(void *owner)
{
    mapping *mapped = owner;
    munmap(mapped->address, mapped->size);
    memory_free(mapped);
}

/* A file that cannot be mapped is read. */
static nock_status input_map(nock_context *ctx, nock_input *input, nock_error *err)
{
    const source_file *file = input->state;
    mapping *owner;
    CHECK(ALLOCATE(owner, 1));
    *owner =
        (mapping){mmap(NULL, file->size, PROT_READ, MAP_PRIVATE, file->descriptor, 0), file->size};
    if (owner->address == MAP_FAILED) {
        memory_free(owner);
        return NOCK_OK;
    }
    return nock_buffer_wrap(ctx, (uint8_t *)owner->address + file->origin, input->length,
                            mapping_release, owner, &input->memory, err);
}

void input_unmap(nock_input *input)
{
    if (input->callbacks.read_at == file_read_at)
        nock_buffer_release(MOVE(input->memory));
}

/* Takes over `descriptor`, even on failure. */
static nock_status input_adopt(nock_context *ctx, int descriptor, const char *name, bool map,
                               nock_input **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_input_callbacks callbacks = {sizeof callbacks, file_read, .release = file_release};
    source_file *file;
    struct stat about;

    if (fstat(descriptor, &about) != 0)
        TRY(error_from_errno(err, errno, "%s: cannot open", name));
    if (S_ISDIR(about.st_mode))
        TRY(error_from_errno(err, EISDIR, "%s: cannot open", name));

    /* A regular file of no size may still have content, as under /proc, so it is read in order. */
    int64_t origin = S_ISREG(about.st_mode) ? lseek(descriptor, 0, SEEK_CUR) : -1;
    if (origin < 0 && S_ISREG(about.st_mode) && errno != ESPIPE)
        TRY(error_from_errno(err, errno, "%s: cannot open", name));
    if (origin >= 0 && origin < about.st_size) {
        callbacks.read_at = file_read_at;
        callbacks.length = file_length;
    }

    TRY(ALLOCATE(file, 1));
    *file = (source_file){descriptor, origin, about.st_size};
    descriptor = -1;
    TRY(nock_input_create(ctx, name, &callbacks, file, out, err));
    (*out)->is_descriptor = true;
    if (map && callbacks.read_at)
        status = input_map(ctx, *out, err);
    if (status != NOCK_OK)
        nock_input_release(MOVE(*out));
done:
    if (descriptor >= 0)
        close(descriptor);
    return status;
}

nock_status local_open_input(nock_context *ctx, const char *path, const path_settings *settings,
                             nock_input **out, nock_error *err)
{
    int descriptor;
    CHECK(descriptor_open(ctx, path, O_RDONLY, &descriptor, err));
    return input_adopt(ctx, descriptor, path, settings->mmap, out, err);
}

nock_status nock_input_from_descriptor(nock_context *ctx, int descriptor, const char *name,
                                       const nock_options *options, nock_input **out,
                                       nock_error *err)
{
    path_settings chosen;
    *out = NULL;

    name = name ? name : "<input>";
    CHECK(path_settings_read(options, "an input", &chosen, err));
    CHECK(descriptor_duplicate(descriptor, name, &descriptor, err));
    return input_adopt(ctx, descriptor, name, chosen.mmap, out, err);
}
