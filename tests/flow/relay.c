/* channel_relay FROM TO INBOX_OPTIONS: prints where it listens, and passes the events of one sender
 * on to the address TO. It ends by printing the most memory that it held. */
#include <inttypes.h>
#include <stdio.h>

#include <nock/channel.h>

#include "base/error.h"
#include "support/literals.h"

static nock_status relay(nock_inbox *inbox, const char *from, const char *to, nock_error *err)
{
    nock_status status = NOCK_OK;
    nock_operator *sender = NULL;

    TRY(nock_inbox_listen(inbox, from, err));
    (void)puts(nock_inbox_address(inbox));
    (void)fflush(stdout);
    TRY(nock_inbox_accept(inbox, err));
    TRY(nock_channel_connect(NULL, to, nock_inbox_schema(inbox), options_of("timeout=2"), &sender,
                             err));
    for (nock_event event = NOCK_EVENT_NONE; event != NOCK_EVENT_END;) {
        nock_batch *batch;
        int64_t value;
        TRY(nock_inbox_next(inbox, -1, &event, &batch, &value, err));
        status = nock_operator_push(sender, event, batch, value, err);
        nock_batch_release(batch);
        TRY(status);
    }
done:
    nock_operator_release(sender);
    return status;
}

int main(int count, char **words)
{
    nock_inbox *inbox = NULL;
    nock_error err;

    if (count != 4)
        return 2;
    nock_status status = nock_inbox_create(NULL, NULL, options_of(words[3]), &inbox, &err);
    if (status == NOCK_OK)
        status = relay(inbox, words[1], words[2], &err);
    if (status != NOCK_OK)
        (void)fprintf(stderr, "%s\n", err.message);
    nock_inbox_release(inbox);
    printf("%" PRId64 "\n", nock_context_peak_bytes(NULL));
    return status != NOCK_OK;
}
