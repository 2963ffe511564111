/* Several inputs as one: the least watermark, and aligned barriers. */
#include <math.h>

#include "base/clock.h"
#include "base/context.h"
#include "base/vector.h"
#include "core/type.h"
#include "flow/channel/inlet.h"
#include "flow/channel/socket.h"
#include "flow/channel/wait.h"
#include "io/descriptor.h"

/* Part of an event earns an input more time at each step of this size. A sender that only our own
 * slowness held up has at least this much waiting in the socket. */
#define PROGRESS_BYTES (32 << 10)

/* Signals that change nothing are passed over. Past this many, a flood of them no longer keeps the
 * caller beyond its time. */
#define MOST_QUIET_SIGNALS 1024

typedef struct input {
    inlet *inlet; /* NULL once it has ended */
    int64_t watermark;
    int64_t barrier; /* its last; it is held while that is the one being aligned */
    bool is_idle;
    double deadline;
    int64_t progress; /* the inlet's partial bytes when the deadline was set */
} input;

struct nock_inbox {
    object object;
    nock_options *options; /* which the settings point into */
    inbox_settings settings;
    nock_schema *schema;
    listener listening;
    vector inputs;
    struct pollfd *polled; /* one for each input; NULL before the first event */
    int64_t turn;
    int64_t watermark;
    int64_t aligning; /* a barrier, or 0 */
    bool is_idle;
    double left_at; /* when the last call returned */
    nock_error failure;
};

static const nock_option inbox_options[] = {
    {"window_bytes", NOCK_OPTION_INT64, offsetof(inbox_settings, window_bytes), "8388608", .min = 1,
     .max = INT64_MAX / 4},
    TIMEOUT_OPTION(inbox_settings),
    {"token", NOCK_OPTION_STRING, offsetof(inbox_settings, token), ""},
    {"allow_remote", NOCK_OPTION_BOOL, offsetof(inbox_settings, allow_remote), "false"},
    {0},
};

static input *input_at(const nock_inbox *inbox, int64_t index)
{
    return (input *)inbox->inputs.items + index;
}

static void end_input(input *in)
{
    if (in->inlet)
        in->inlet->release(in->inlet);
    in->inlet = NULL;
}

/* Senders then fail at once, and do not wait out their time. */
static void end_inputs(nock_inbox *inbox)
{
    for (int64_t i = 0; i < inbox->inputs.count; i++)
        end_input(input_at(inbox, i));
}

static void clear_inbox(void *self)
{
    nock_inbox *inbox = self;
    end_inputs(inbox);
    vector_clear(&inbox->inputs);
    memory_free(inbox->polled);
    socket_stop_listening(&inbox->listening);
    nock_schema_release(inbox->schema);
    nock_options_release(inbox->options);
}

nock_status nock_inbox_create(nock_context *ctx, const nock_schema *schema,
                              const nock_options *options, nock_inbox **out, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_inbox *inbox = object_create(ctx, sizeof *inbox, clear_inbox, err);
    *out = NULL;
    if (!inbox)
        return NOCK_ERROR_MEMORY;

    inbox->listening.descriptor = -1;
    inbox->schema = nock_schema_retain(schema);
    inbox->watermark = INT64_MIN;
    TRY(options_copy(ctx, options, &inbox->options, err));
    TRY(options_read(inbox->options, inbox_options, "inbox", &inbox->settings, err));
    TRY(wait_check_timeout(inbox->settings.timeout, err));
    *out = MOVE(inbox);
done:
    nock_inbox_release(inbox);
    return status;
}

void nock_inbox_release(nock_inbox *inbox)
{
    object_release(inbox);
}

nock_schema *nock_inbox_schema(const nock_inbox *inbox)
{
    return inbox->schema;
}

const inbox_settings *inbox_settings_of(const nock_inbox *inbox)
{
    return &inbox->settings;
}

nock_status nock_inbox_listen(nock_inbox *inbox, const char *address, nock_error *err)
{
    if (nock_inbox_address(inbox))
        return ERROR(NOCK_ERROR_ARGUMENT, "the inbox already listens at %s",
                     inbox->listening.address);
    return socket_listen(address ? address : "",
                         inbox->settings.allow_remote && inbox->settings.token[0],
                         &inbox->listening, err);
}

const char *nock_inbox_address(const nock_inbox *inbox)
{
    return inbox->listening.descriptor >= 0 ? inbox->listening.address : NULL;
}

static nock_status check_not_started(const nock_inbox *inbox, nock_error *err)
{
    if (!inbox->polled)
        return NOCK_OK;
    return ERROR(NOCK_ERROR_ARGUMENT, "inputs must be added before the inbox's first event");
}

nock_status inbox_add(nock_inbox *inbox, inlet *added, const nock_schema *schema, nock_error *err)
{
    nock_status status = NOCK_OK;
    input in = {added, INT64_MIN};

    TRY(check_not_started(inbox, err));
    if (inbox->schema)
        TRY(schema_expect(schema, inbox->schema, err));
    TRY(vector_append(memory_context(inbox), &inbox->inputs, &in, 1, sizeof in, err));
    if (!inbox->schema)
        inbox->schema = nock_schema_retain(schema);
    return NOCK_OK;
done:
    end_input(&in);
    return status;
}

nock_status nock_inbox_accept(nock_inbox *inbox, nock_error *err)
{
    nock_status status = NOCK_OK;
    int descriptor = -1;

    CHECK(check_not_started(inbox, err));
    if (!nock_inbox_address(inbox))
        return ERROR(NOCK_ERROR_ARGUMENT, "the inbox does not listen");
    TRY(socket_accept(memory_context(inbox), &inbox->listening,
                      wait_deadline(inbox->settings.timeout), &descriptor, err));
    TRY(socket_inlet_add(inbox, descriptor, err));
done:
    if (status != NOCK_OK)
        error_prefix(err, "%s: ", inbox->listening.address);
    return status;
}

nock_status nock_inbox_add_descriptor(nock_inbox *inbox, int descriptor, nock_error *err)
{
    CHECK(check_not_started(inbox, err));
    CHECK(descriptor_duplicate(descriptor, "channel", &descriptor, err));
    return socket_inlet_add(inbox, descriptor, err);
}

static bool is_held(const nock_inbox *inbox, const input *in)
{
    return inbox->aligning > 0 && in->barrier == inbox->aligning;
}

static void restart_clock(const nock_inbox *inbox, input *in)
{
    in->deadline = wait_deadline(inbox->settings.timeout);
    in->progress = in->inlet ? in->inlet->partial : 0;
}

/* Lets the held inputs go on. */
static void align_on(nock_inbox *inbox, int64_t barrier)
{
    for (int64_t i = 0; i < inbox->inputs.count; i++) {
        if (is_held(inbox, input_at(inbox, i)))
            restart_clock(inbox, input_at(inbox, i));
    }
    inbox->aligning = barrier;
}

/* The signal that the inputs so far add up to, if it has not been given. */
static channel_event due_signal(nock_inbox *inbox)
{
    int64_t least = INT64_MAX;
    int64_t open = 0, active = 0, held = 0;

    for (int64_t i = 0; i < inbox->inputs.count; i++) {
        const input *in = input_at(inbox, i);
        if (!in->inlet)
            continue;
        open++;
        held += is_held(inbox, in);
        active += !in->is_idle;
        least = in->is_idle ? least : min_int64(least, in->watermark);
    }

    if (active > 0 && (least > inbox->watermark || inbox->is_idle)) {
        inbox->is_idle = false;
        inbox->watermark = max_int64(least, inbox->watermark);
        return (channel_event){NOCK_EVENT_WATERMARK, NULL, inbox->watermark};
    }
    if (held > 0 && held == open) {
        channel_event barrier = {NOCK_EVENT_BARRIER, NULL, inbox->aligning};
        align_on(inbox, 0);
        return barrier;
    }
    if (open > 0 && active == 0 && !inbox->is_idle) {
        inbox->is_idle = true;
        return (channel_event){NOCK_EVENT_IDLE};
    }
    return (channel_event){open == 0 ? NOCK_EVENT_END : NOCK_EVENT_NONE};
}

static nock_status note_event(nock_inbox *inbox, input *in, channel_event event, nock_error *err)
{
    switch (event.kind) {
    case NOCK_EVENT_BATCH:
        in->is_idle = inbox->is_idle = false;
        break;
    case NOCK_EVENT_WATERMARK:
        in->is_idle = false;
        in->watermark = max_int64(in->watermark, event.value);
        break;
    case NOCK_EVENT_BARRIER:
        if (event.value <= in->barrier)
            return ERROR(NOCK_ERROR_INVALID, "barrier %" PRId64 " must be above %" PRId64,
                         event.value, in->barrier);
        /* A barrier that this input skipped can never be aligned, so it is given up. */
        if (event.value > inbox->aligning)
            align_on(inbox, event.value);
        in->barrier = event.value;
        break;
    case NOCK_EVENT_IDLE:
        in->is_idle = true;
        break;
    case NOCK_EVENT_END:
        end_input(in);
        break;
    case NOCK_EVENT_NONE:
        break;
    }
    return NOCK_OK;
}

/* Reads one input as far as it can go without waiting. */
static nock_status try_input(nock_inbox *inbox, input *in, channel_event *event, nock_error *err)
{
    bool is_resting = in->is_idle && in->inlet->partial == 0;

    CHECK(in->inlet->take(in->inlet, event, err));
    if (event->kind != NOCK_EVENT_NONE || is_resting ||
        in->inlet->partial - in->progress >= PROGRESS_BYTES)
        restart_clock(inbox, in);
    else if (clock_seconds() >= in->deadline)
        return wait_ran_out("its next event", err);
    return note_event(inbox, in, *event, err);
}

/* Gives the inputs a turn each, until one has an event. */
static nock_status try_inputs(nock_inbox *inbox, channel_event *event, nock_error *err)
{
    for (int64_t tried = 0; tried < inbox->inputs.count && !event->kind; tried++) {
        int64_t index = inbox->turn++ % inbox->inputs.count;
        input *in = input_at(inbox, index);
        bool is_read = in->inlet && !is_held(inbox, in);

        inbox->polled[index] = (struct pollfd){is_read ? in->inlet->descriptor : -1, POLLIN};
        nock_status status = is_read ? try_input(inbox, in, event, err) : NOCK_OK;
        if (status != NOCK_OK) {
            error_prefix(err, "channel input %" PRId64 ": ", index);
            return status;
        }
    }
    return NOCK_OK;
}

/* A sender may have been waiting on the caller, so one absence uses at most half of its time. */
static void excuse_absence(nock_inbox *inbox)
{
    double excess = clock_seconds() - inbox->left_at - inbox->settings.timeout / 2;
    for (int64_t i = 0; excess > 0 && i < inbox->inputs.count; i++)
        input_at(inbox, i)->deadline += excess;
}

static nock_status next_event(nock_inbox *inbox, int64_t wait_ms, channel_event *out,
                              nock_error *err)
{
    nock_context *ctx = memory_context(inbox);
    double deadline = wait_ms < 0 ? INFINITY : clock_seconds() + (double)wait_ms / 1000;

    if (inbox->polled) {
        excuse_absence(inbox);
    } else {
        CHECK(ALLOCATE(inbox->polled, inbox->inputs.count));
        for (int64_t i = 0; i < inbox->inputs.count; i++)
            restart_clock(inbox, input_at(inbox, i));
    }
    for (int64_t rounds = 0; !(*out = due_signal(inbox)).kind; rounds++) {
        CHECK(context_check_cancelled(ctx, err));
        if (rounds >= MOST_QUIET_SIGNALS && clock_seconds() >= deadline)
            break;
        CHECK(try_inputs(inbox, out, err));
        if (out->kind == NOCK_EVENT_BATCH || (!out->kind && clock_seconds() >= deadline))
            break;
        if (!out->kind)
            CHECK(wait_for_any(ctx, inbox->polled, inbox->inputs.count, deadline, err));
    }
    inbox->left_at = clock_seconds();
    return NOCK_OK;
}

nock_status nock_inbox_next(nock_inbox *inbox, int64_t wait_ms, nock_event *event,
                            nock_batch **batch, int64_t *value, nock_error *err)
{
    channel_event next = {0};

    if (inbox->failure.status == NOCK_OK && inbox->inputs.count == 0)
        inbox->failure.status =
            nock_error_set(&inbox->failure, NOCK_ERROR_ARGUMENT, "the inbox has no input");
    if (inbox->failure.status == NOCK_OK)
        inbox->failure.status = next_event(inbox, wait_ms, &next, &inbox->failure);
    if (inbox->failure.status != NOCK_OK) {
        nock_batch_release(next.batch);
        next = (channel_event){0};
        end_inputs(inbox);
    }
    *event = next.kind;
    *batch = next.batch;
    *value = next.value;
    return inbox->failure.status == NOCK_OK ? NOCK_OK : error_repeat(&inbox->failure, err);
}
