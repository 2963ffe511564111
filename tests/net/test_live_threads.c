/* The live-state server's thread, beside the engine's and its clients'. TSan judges this too. */
#include <stdio.h>
#include <unistd.h>

#include <nock/live.h>

#include "core/datum.h"
#include "flow/channel/socket.h"
#include "flow/channel/wait.h"
#include "io/descriptor.h"
#include "support/events.h"
#include "support/ipc_bytes.h"

typedef struct scene {
    nock_state *state;
    nock_live *live;
    nock_batch *moves[2]; /* each adds up to zero */
    _Atomic int clients_left;
} scene;

/* HTTP/1.0, so that the answer comes as it is and then ends. */
static nock_table *get(const scene *self, const char *path)
{
    char answer[4096] = {0};
    int64_t size =
        snprintf(answer, sizeof answer, "GET %s HTTP/1.0\r\nHost: localhost\r\n\r\n", path);
    int descriptor;
    nock_buffer *bytes;
    nock_input *input;
    nock_table *table;

    OK(socket_connect(NULL, nock_live_address(self->live), wait_deadline(60), &descriptor,
                      &test_error));
    OK(descriptor_write(NULL, descriptor, answer, size, &test_error));
    size = 0;
    for (int64_t count = 1; count > 0; size += count)
        OK(descriptor_read(NULL, descriptor, -1, answer + size, (int64_t)sizeof answer - 1 - size,
                           &count, &test_error));
    close(descriptor);

    const char *body = strstr(answer, "\r\n\r\n");
    assert_non_null(body);
    body += strlen("\r\n\r\n");
    OK(nock_buffer_copy(NULL, body, answer + size - body, &bytes, &test_error));
    OK(nock_input_from_buffer(NULL, bytes, path, &input, &test_error));
    OK(ipc_read(NULL, input, &table, &test_error));
    nock_input_release(input);
    nock_buffer_release(bytes);
    return table;
}

static int64_t sum_of_values(const nock_table *table)
{
    const nock_chunked *values = nock_table_column(table, 1);
    int64_t sum = 0;
    for (int64_t i = 0; i < values->count; i++) {
        nock_span span = nock_array_span(values->chunks[i]);
        for (int64_t row = 0; row < span.length; row++)
            sum += nock_span_int64(&span, row);
    }
    return sum;
}

static void move_or_ask(void *state, int thread)
{
    scene *self = state;
    if (thread == 0) {
        for (int64_t i = 0; self->clients_left > 0; i++) {
            OK(nock_state_put(self->state, self->moves[i % 2], &test_error));
            usleep(100);
        }
        return;
    }
    for (int i = 0; i < 40; i++) {
        nock_table *table = get(self, i % 2 ? "/states/s" : "/states/s?k=1");
        assert_int_equal(nock_table_length(table), i % 2 ? 2 : 1);
        if (i % 2)
            assert_int_equal(sum_of_values(table), 0);
        nock_table_release(table);
    }
    self->clients_left--;
}

TEST(answers_are_consistent_while_the_state_moves)
{
    nock_schema *schema = schema_from("k: int8; v: int64");
    scene self = {.moves = {batch_from(schema, "0, 1; 1, -1"), batch_from(schema, "1, 0; 2, -2")},
                  .clients_left = TEST_THREADS - 1};

    OK(nock_state_create(NULL, "s", schema, 1, NULL, NULL, NULL, &self.state, &test_error));
    OK(nock_state_put(keep(self.state), self.moves[0], &test_error));
    OK(nock_live_start(NULL, "tcp://127.0.0.1:0", &self.state, 1, NULL, &self.live, &test_error));
    run_on_threads(move_or_ask, &self);
    nock_live_release(self.live);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(answers_are_consistent_while_the_state_moves),
    };
    return cmocka_run_group_tests(tests, NULL, release_kept);
}
