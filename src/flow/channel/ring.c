/* Making and mapping the memory that a channel's ends share. It is a sealed file, since touching a
 * mapping that the peer had cut short would raise SIGBUS. */
#include "flow/channel/ring.h"

#include <fcntl.h>
#include <linux/magic.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

static void map_ring(ring *out, int descriptor, int access)
{
    void *bytes = mmap(NULL, RING_BYTES, access, MAP_SHARED, descriptor, 0);
    *out = (ring){bytes == MAP_FAILED ? NULL : bytes};
}

int ring_create(ring *out, int socket)
{
    int family = AF_UNSPEC;
    socklen_t size = sizeof family;
    struct rlimit longest; /* passing it would raise SIGXFSZ */

    if (getsockopt(socket, SOL_SOCKET, SO_DOMAIN, &family, &size) != 0 || family != AF_UNIX ||
        getrlimit(RLIMIT_FSIZE, &longest) != 0 || longest.rlim_cur < RING_BYTES)
        return -1;
    int descriptor = memfd_create("nock-channel", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (descriptor < 0)
        return -1;
    if (ftruncate(descriptor, RING_BYTES) == 0 &&
        fcntl(descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW) == 0)
        map_ring(out, descriptor, PROT_READ);
    if (out->bytes)
        return descriptor;
    close(descriptor);
    return -1;
}

void ring_adopt(ring *out, int descriptor)
{
    int seals = fcntl(descriptor, F_GET_SEALS);
    struct stat file;
    struct statfs system; /* huge pages can be sealed too, but can be taken away */

    if (seals >= 0 && (seals & F_SEAL_SHRINK) && fstat(descriptor, &file) == 0 &&
        file.st_size == RING_BYTES && fstatfs(descriptor, &system) == 0 &&
        system.f_type == TMPFS_MAGIC)
        map_ring(out, descriptor, PROT_READ | PROT_WRITE);
    close(descriptor);
}

void ring_back(ring *self)
{
    if (!self->bytes || self->is_backed)
        return;
    self->is_backed = madvise(self->bytes, RING_BYTES, MADV_POPULATE_WRITE) == 0;
    if (!self->is_backed)
        ring_clear(self);
}

uint8_t *ring_advance(ring *self, int64_t size)
{
    uint8_t *place = self->bytes + self->next;
    self->next = (self->next + size) % RING_BYTES;
    self->busy += size;
    return place;
}

void ring_clear(ring *self)
{
    if (self->bytes)
        munmap(self->bytes, RING_BYTES);
    *self = (ring){0};
}
