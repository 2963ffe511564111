/* Drawing options from the registry. */
#include "support/drawn_options.h"

#include <string.h>

#include "base/text.h"

static const char *draw_value(uint64_t *seed, const nock_option *option, const listed_value *values)
{
    const char *drawn = NULL;
    int64_t count = 0;

    if (nock_option_get_type(option) == NOCK_OPTION_BOOL)
        return random_below(seed, 2) ? "true" : "false";
    for (; values->name; values++) {
        if (strcmp(values->name, nock_option_name(option)) == 0 && !random_below(seed, ++count))
            drawn = values->value;
    }
    if (nock_option_get_type(option) != NOCK_OPTION_CHOICE)
        return drawn;
    for (count = 0; nock_option_choice(option, count);)
        count++;
    return nock_option_choice(option, random_below(seed, count));
}

nock_options *draw_options(uint64_t *seed, const nock_entry *entry, option_list list,
                           const listed_value *values, char shown[256])
{
    text out = text_fixed(shown, 256);
    const nock_option *option;
    nock_options *options;

    OK(nock_options_create(NULL, &options, &test_error));
    for (int64_t i = 0; (option = list(entry, i)); i++) {
        bool is_set = nock_option_is_required(option) || random_below(seed, 3) == 0;
        const char *value = is_set ? draw_value(seed, option, values) : NULL;
        if (!value)
            continue;
        OK(nock_options_set_string(options, nock_option_name(option), value, &test_error));
        text_printf(&out, " %s=%s", nock_option_name(option), value);
    }
    return options;
}
