/* The t-digest. */
#include "compute/kernels/aggregate/digest.h"

#include <math.h>
#include <string.h>

#define PI 3.14159265358979323846

/* Up to so many are sorted by buckets, on the stack. */
#define MOST_ENTRIES 1024
#define CROWD 24

typedef struct centroid {
    double mean;
    double weight;
} centroid;

/* Neither merge branches on the values, since those cannot be predicted. */
static void merge_runs(const centroid *from, int64_t middle, int64_t count, centroid *to)
{
    int64_t left = 0;
    int64_t right = middle;
    while (left < middle && right < count) {
        bool takes_right = from[right].mean < from[left].mean;
        *to++ = from[left + ((right - left) & -(int64_t)takes_right)];
        right += takes_right;
        left += !takes_right;
    }
    while (left < middle)
        *to++ = from[left++];
    while (right < count)
        *to++ = from[right++];
}

/* Two runs of one length fill half from each end at once, and neither can run out before that. */
static void merge_twins(const centroid *from, int64_t width, centroid *to)
{
    int64_t left = 0;
    int64_t right = width;
    int64_t last_left = width - 1;
    int64_t last_right = 2 * width - 1;
    for (int64_t i = 0; i < width; i++) {
        bool takes_right = from[right].mean < from[left].mean;
        bool takes_left = from[last_right].mean < from[last_left].mean;
        to[i] = from[left + ((right - left) & -(int64_t)takes_right)];
        to[2 * width - 1 - i] =
            from[last_right + ((last_left - last_right) & -(int64_t)takes_left)];
        right += takes_right;
        left += !takes_right;
        last_left -= takes_left;
        last_right -= !takes_left;
    }
}

/* Returns whichever of the two lists holds the result. */
static centroid *sort_by_mean(centroid *from, centroid *to, int64_t count)
{
    for (int64_t width = 1; width < count; width *= 2) {
        int64_t start = 0;
        for (; start + 2 * width <= count; start += 2 * width)
            merge_twins(from + start, width, to + start);
        merge_runs(from + start, min_int64(width, count - start), count - start, to + start);
        centroid *sorted = to;
        to = from;
        from = sorted;
    }
    return from;
}

/* Most lists are spread evenly enough that their place in the range nearly sorts them. Where many
 * crowd into one bucket, that is merged. Stable, like the merge. */
static centroid *sort_by_buckets(centroid *from, centroid *to, int64_t count)
{
    uint16_t buckets[MOST_ENTRIES];
    uint16_t places[2 * MOST_ENTRIES + 2];
    double least = INFINITY;
    double greatest = -INFINITY;
    for (int64_t i = 0; i < count; i++) {
        least = from[i].mean < least ? from[i].mean : least;
        greatest = from[i].mean > greatest ? from[i].mean : greatest;
    }
    if (least == greatest)
        return from;
    double scale = 2 * (double)count / (greatest - least);
    if (count > MOST_ENTRIES || !isnormal(scale))
        return sort_by_mean(from, to, count);

    bool is_crowded = false;
    memset(places, 0, (2 * count + 2) * sizeof *places);
    for (int64_t i = 0; i < count; i++) {
        buckets[i] = (uint16_t)((from[i].mean - least) * scale);
        is_crowded |= ++places[buckets[i] + 1] > CROWD;
    }
    for (int64_t bucket = 0, total = 0; bucket <= 2 * count; bucket++)
        places[bucket] = (uint16_t)(total += places[bucket]);
    for (int64_t i = 0; i < count; i++)
        to[places[buckets[i]]++] = from[i];

    for (int64_t bucket = 0, start = 0; is_crowded && start < count; start = places[bucket++]) {
        int64_t size = places[bucket] - start;
        if (size > CROWD)
            memmove(to + start, sort_by_mean(to + start, from, size), size * sizeof *to);
    }
    for (int64_t i = 1; i < count; i++) {
        centroid next = to[i];
        int64_t place = i;
        for (; place > 0 && to[place - 1].mean > next.mean; place--)
            to[place] = to[place - 1];
        to[place] = next;
    }
    return to;
}

static double total_weight(const centroid *list, int64_t count)
{
    double total = 0;
    for (int64_t i = 0; i < count; i++)
        total += list[i].weight;
    return total;
}

/* A centroid that starts at a fraction q of the weight may reach one further on the scale
 * delta * asin(2q - 1) / 2 pi. The step is the angle of that one, as its cosine and sine. */
static double reach(double fraction, const double step[2])
{
    double sine = 2 * fraction - 1;
    return sine >= step[0] ? 1 : (sine * step[0] + sqrt(1 - sine * sine) * step[1] + 1) / 2;
}

static double between(double low, double high, double share)
{
    return low == high ? low : low * (1 - share) + high * share;
}

/* Joins neighbours in place, and returns how many are left. */
static int64_t compress(centroid *list, int64_t count, int64_t delta)
{
    double total = total_weight(list, count);
    double angle = 2 * PI / (double)max_int64(delta, 2);
    const double step[] = {cos(angle), sin(angle)};
    double passed = 0;
    int64_t kept = 0;
    for (int64_t i = 0; i < count;) {
        centroid joined = list[i++];
        double limit = total * reach(passed / total, step);
        /* Infinities join only their own kind, or a mean would stop being a number. */
        for (; i < count && passed + joined.weight + list[i].weight <= limit &&
               ((isfinite(list[i].mean) && isfinite(joined.mean)) || list[i].mean == joined.mean);
             i++) {
            joined.weight += list[i].weight;
            joined.mean = between(joined.mean, list[i].mean, list[i].weight / joined.weight);
        }
        list[kept++] = joined;
        passed += joined.weight;
    }
    return kept;
}

static int64_t entry_count(const digest *self)
{
    return self ? self->centroids.count + self->pending.count : 0;
}

/* Writes all that a digest holds, and widens `ends` to cover it. */
static centroid *write_entries(const digest *self, centroid *next, double ends[2])
{
    if (self->centroids.count > 0) {
        memcpy(next, self->centroids.items, self->centroids.count * sizeof *next);
        next += self->centroids.count;
        ends[0] = fmin(ends[0], self->least);
        ends[1] = fmax(ends[1], self->greatest);
    }
    for (int64_t i = 0; i < self->pending.count; i++)
        *next++ = (centroid){((const double *)self->pending.items)[i], 1};
    return next;
}

nock_status digest_merge(nock_context *ctx, digest *self, const digest *other, int64_t delta,
                         nock_error *err)
{
    int64_t count = entry_count(self) + entry_count(other);
    double ends[2] = {INFINITY, -INFINITY};
    if (count == 0)
        return NOCK_OK;
    centroid small[2 * MOST_ENTRIES];
    centroid *room = count <= MOST_ENTRIES
                         ? small
                         : memory_allocate(ctx, 2 * count * (int64_t)sizeof *room, err);
    if (!room)
        return NOCK_ERROR_MEMORY;

    memset(room, 0, count * sizeof *room);
    centroid *next = write_entries(self, room, ends);
    if (other)
        write_entries(other, next, ends);
    centroid *sorted = sort_by_buckets(room, room + count, count);
    self->least = fmin(ends[0], sorted[0].mean);
    self->greatest = fmax(ends[1], sorted[count - 1].mean);
    self->centroids.count = 0;
    self->pending.count = 0;
    nock_status status = vector_append(ctx, &self->centroids, sorted,
                                       compress(sorted, count, delta), sizeof *sorted, err);
    memory_free(room == small ? NULL : room);
    return status;
}

/* A centroid's mean lies at the middle of its weight, and a rank between two middles is
 * interpolated, except that a lone value is exact across its own width. */
double digest_quantile(const digest *self, double fraction)
{
    const centroid *list = self->centroids.items;
    int64_t count = self->centroids.count;
    double total = total_weight(list, count);
    double rank = fraction * total;
    centroid before = {self->least, 0};
    double passed = 0;
    if (rank <= 1)
        return self->least;
    if (rank >= total - 1)
        return self->greatest;

    for (int64_t i = 0;; i++) {
        centroid next = i < count ? list[i] : (centroid){self->greatest, 0};
        if (i == count || rank <= passed + next.weight / 2) {
            if (next.weight == 1 && rank > passed)
                return next.mean;
            if (before.weight == 1 && rank < passed)
                return before.mean;
            double gap = (before.weight + next.weight) / 2;
            double share = (rank - (passed - before.weight / 2)) / gap;
            return share >= 1 ? next.mean : between(before.mean, next.mean, share);
        }
        passed += next.weight;
        before = next;
    }
}

void digest_clear(digest *self)
{
    vector_clear(&self->centroids);
    vector_clear(&self->pending);
}
