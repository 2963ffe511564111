/* What libnock_net exports. */
#include <nock/version.h>

#include "net/operations.h"
#include "net/server.h"

NOCK_API const net_library nock_net_library = {
    .size = sizeof(net_library),
    .version = NOCK_VERSION,
    .open_input = net_open_input,
    .open_output = net_open_output,
    .list = net_list,
    .remove = net_remove,
    .move = net_move,
#ifdef NOCK_WITH_SERVER
    .serve = server_start,
    .stop_serving = server_stop,
#endif
};
