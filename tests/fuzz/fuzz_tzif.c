/* TZif files, and the periods that they give. */
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#include "base/calendar.h"
#include "base/zone_rules.h"
#include "fuzz/harness.h"

static void check_moment(time_zone zone, int64_t time)
{
    zone_period period = zone_period_at(zone, time);
    REQUIRE(period.first <= time && time <= period.last);
    REQUIRE(abs(period.offset) <= MAX_UTC_OFFSET);
    REQUIRE(strlen(period.abbreviation) < ABBREVIATION_SIZE);

    local_meaning meaning = zone_resolve_local(zone, time);
    REQUIRE(meaning.earlier.first <= meaning.later.first);
    REQUIRE(meaning.earlier.abbreviation && meaning.later.abbreviation);

    int64_t local;
    if (!__builtin_add_overflow(time, period.offset, &local))
        REQUIRE(zone_resolve_local(zone, local).kind != LOCAL_NONEXISTENT);
}

static void run_tzif(fuzz_run *run)
{
    static const int64_t moments[] = {INT64_MIN, -1, 1710054000, 4102444800, INT64_MAX};
    zone_rules *rules = NULL;
    const uint64_t *table = NULL;

    bool is_read = succeeds(zone_rules_read(run->ctx, run->bytes, run->size, &rules, &test_error));
    require_modest_memory(run);
    if (!is_read)
        return;

    time_zone zone = {rules};
    int64_t change = rules->transitions[random_below(&run->seed, rules->count)].time;
    for (int64_t i = 0; i < COUNT_OF(moments); i++)
        check_moment(zone, moments[i]);
    check_moment(zone, change);
    check_moment(zone, change - (change > INT64_MIN));
    check_moment(zone, zone_period_at(zone, moments[3]).last);
    if (random_below(&run->seed, 64) == 0)
        OK(zone_table(zone, &table, &test_error));
    memory_free((void *)table);
    memory_free(rules);
}

static void write_seeds(void)
{
    static const char *const names[] = {
        "UTC",           "Etc/GMT+5",         "America/New_York",   "America/Nuuk",
        "Europe/Dublin", "Africa/Casablanca", "Africa/Cairo",       "Antarctica/Troll",
        "Asia/Kolkata",  "Asia/Jerusalem",    "Pacific/Kiritimati", "Australia/Lord_Howe",
        "Pacific/Apia",  "Pacific/Chatham",   "America/Santiago"};
    const char *folder = getenv("TZDIR");
    char path[PATH_MAX];
    uint8_t bytes[8192];

    for (int64_t i = 0; i < COUNT_OF(names); i++) {
        (void)snprintf(path, sizeof path, "%s/%s", folder ? folder : "/usr/share/zoneinfo",
                       names[i]);
        FILE *file = fopen(path, "r");
        REQUIRE(file);
        add_seed(0, bytes, (int64_t)fread(bytes, 1, sizeof bytes, file));
        (void)fclose(file);
    }
    add_words("TZif2 ,J1/0 ,J365/25 ,0/-167 ,M3.2.0/167 ,M12.5.6 <+03>-3 EST5EDT -24:59:59");
}

const fuzz_target this_target = {run_tzif, write_seeds};
