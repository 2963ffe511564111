/* Running requests side by side, with time-outs, back-off and cancellation. */
#include <math.h>
#include <stdio.h>
#include <time.h>

#include "base/clock.h"
#include "base/memory.h"
#include "net/attempt.h"

/* How soon a cancellation is noticed. */
#define STEP_SECONDS 0.05

#define FIRST_WAIT 0.05
#define LONGEST_WAIT 20.0

/* Each time-out has already cost a long wait. */
#define MOST_TIME_OUTS 3

/* Doubles with each attempt. The clock's low digits keep clients from coming back in step. */
static double back_off(const request *failed)
{
    double jitter = 0.5 + 0.5 * fmod(clock_seconds() * 1e6, 1000) / 1000;
    double wait = ldexp(FIRST_WAIT, (int)min_int64(failed->attempts - 1, 20)) * jitter;
    return fmin(fmax(wait, (double)failed->response.retry_after), LONGEST_WAIT);
}

void request_set_range(request *self, int64_t position, int64_t size)
{
    (void)snprintf(self->range, sizeof self->range, "%" PRId64 "-%" PRId64, position,
                   position + size - 1);
}

void request_clear(request *self)
{
    if (self->reply.ctx)
        text_clear(&self->reply);
}

void requests_free(request *requests, int64_t count)
{
    for (int64_t i = 0; requests && i < count; i++)
        request_clear(&requests[i]);
    memory_free(requests);
}

static void stop(exchange *self, attempt *slot)
{
    if (slot->handle)
        curl_multi_remove_handle(self->session->multi, slot->handle);
    curl_easy_cleanup(MOVE(slot->handle));
    curl_slist_free_all(MOVE(slot->headers));
}

static nock_status launch(exchange *self, attempt *slot, nock_error *err)
{
    request *next = slot->request;
    request_clear(next);
    next->reply = text_growing(self->at->ctx);
    next->response = (response){0};
    next->received = 0;
    next->attempts++;
    *slot = (attempt){next, .time_outs = slot->time_outs};

    CHECK(attempt_prepare(slot, self->at, err));
    CURLMcode result = curl_multi_add_handle(self->session->multi, slot->handle);
    return result == CURLM_OK ? NOCK_OK : ERROR(NOCK_ERROR_IO, "%s", curl_multi_strerror(result));
}

/* S3 refuses a request that was sent to, or signed for, another region, and names the right one.
 * The first request of a location runs alone, so no other thread sees the change. */
static bool follow_region(location *at, const response *answer)
{
    if (!location_is_s3(at) || at->is_region_settled || answer->code == 0 || answer->code >= 500)
        return false;
    at->is_region_settled = true;
    return answer->code >= 300 && strcmp(answer->region, at->region) != 0 &&
           location_set_region(at, answer->region);
}

static nock_status conclude(exchange *self, attempt *slot, CURLcode result, nock_error *err)
{
    request *ended = slot->request;
    nock_error failure;
    bool may_pass = false;

    nock_status status = attempt_judge(slot, self->at, result, &may_pass, &failure);
    stop(self, slot);
    if (follow_region(self->at, &ended->response)) {
        ended->attempts--;
        return NOCK_OK;
    }
    if (status == NOCK_OK) {
        slot->request = NULL;
        self->finished++;
        return NOCK_OK;
    }

    slot->time_outs += result == CURLE_OPERATION_TIMEDOUT || result == CURLE_COULDNT_RESOLVE_HOST;
    if (may_pass && ended->attempts < self->at->max_attempts && slot->time_outs < MOST_TIME_OUTS) {
        slot->wait = back_off(ended);
        return NOCK_OK;
    }
    if (ended->attempts > 1)
        error_prefix(&failure, "after %" PRId64 " attempts: ", ended->attempts);
    return error_repeat(&failure, err);
}

static int64_t bytes_moved(const attempt *slot)
{
    curl_off_t sent = 0;
    curl_off_t received = 0;
    long header_bytes = 0;
    curl_easy_getinfo(slot->handle, CURLINFO_SIZE_UPLOAD_T, &sent);
    curl_easy_getinfo(slot->handle, CURLINFO_SIZE_DOWNLOAD_T, &received);
    curl_easy_getinfo(slot->handle, CURLINFO_HEADER_SIZE, &header_bytes);
    return sent + received + header_bytes;
}

static nock_status pass_time(exchange *self, attempt *slot, double seconds, nock_error *err)
{
    if (!slot->handle) {
        slot->wait -= seconds;
        return NOCK_OK;
    }
    int64_t moved = bytes_moved(slot);
    slot->silence = moved == slot->moved ? slot->silence + seconds : 0;
    slot->moved = moved;
    if (slot->silence < self->at->timeout)
        return NOCK_OK;
    return conclude(self, slot, CURLE_OPERATION_TIMEDOUT, err);
}

nock_status exchange_start(exchange *self, location *at, request *requests, int64_t count,
                           nock_error *err)
{
    *self = (exchange){at, .requests = requests, .count = count};
    return session_take(&self->session, err);
}

nock_status exchange_step(exchange *self, nock_error *err)
{
    CURLM *multi = self->session->multi;
    int left;

    if (session_is_inherited(self->session))
        return ERROR(NOCK_ERROR_IO, "a download cannot go on after a fork; open the URL again");
    if (self->at->host->is_cancelled(self->at->host_context))
        return ERROR(NOCK_ERROR_CANCELLED, "cancelled");

    for (attempt *slot = self->slots; slot < self->slots + SESSION_REQUESTS; slot++) {
        if (!slot->request && self->started < self->count)
            *slot = (attempt){&self->requests[self->started++]};
        if (slot->request && !slot->handle && slot->wait <= 0)
            CHECK(launch(self, slot, err));
    }

    double start = clock_seconds();
    CURLMcode result = curl_multi_poll(multi, NULL, 0, (int)(STEP_SECONDS * 1000), NULL);
    if (result == CURLM_OK)
        result = curl_multi_perform(multi, &left);
    if (result != CURLM_OK)
        return ERROR(NOCK_ERROR_IO, "%s", curl_multi_strerror(result));
    double seconds = clock_seconds() - start;

    for (const CURLMsg *message; (message = curl_multi_info_read(multi, &left));) {
        char *slot;
        curl_easy_getinfo(message->easy_handle, CURLINFO_PRIVATE, &slot);
        CHECK(conclude(self, (attempt *)slot, message->data.result, err));
    }
    for (attempt *slot = self->slots; slot < self->slots + SESSION_REQUESTS; slot++)
        CHECK(pass_time(self, slot, seconds, err));
    return NOCK_OK;
}

void exchange_end(exchange *self)
{
    if (!self->session || session_is_inherited(self->session))
        return;
    for (int64_t i = 0; i < SESSION_REQUESTS; i++)
        stop(self, &self->slots[i]);
    session_return(MOVE(self->session));
}

nock_status requests_run(location *at, request *requests, int64_t count, nock_error *err)
{
    exchange running;
    if (count == 0)
        return NOCK_OK;
    nock_status status = exchange_start(&running, at, requests, count, err);
    while (status == NOCK_OK && !exchange_is_done(&running))
        status = exchange_step(&running, err);
    exchange_end(&running);
    return status;
}
