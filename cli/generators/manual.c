/* Prints the manual page, nock.1, from the tables of verbs and flags. */
#include <nock/registry.h>
#include <nock/version.h>

#include "command.h"

/* Escapes what roff would obey, or would turn into a typographic sign that no shell takes. */
static void print_text(const char *text)
{
    for (const char *at = text; *at; at++) {
        if (*at == '.' && (at == text || at[-1] == '\n'))
            fputs("\\&.", stdout);
        else if (*at == '\\')
            fputs("\\e", stdout);
        else if (*at == '-')
            fputs("\\-", stdout);
        else if (*at == '\'')
            fputs("\\(aq", stdout);
        else
            putchar(*at);
    }
}

/* For text that has its own line breaks and columns. */
static void print_lines(const char *text)
{
    fputs(".PP\n.nf\n", stdout);
    print_text(text);
    puts(".fi");
}

static void print_item(const char *name, const char *doc)
{
    fputs(".TP\n.B ", stdout);
    print_text(name);
    putchar('\n');
    print_text(doc);
    putchar('\n');
}

static void print_flag(const flag *known)
{
    fputs(".TP\n\\fB", stdout);
    if (known->short_name) {
        print_text(known->short_name);
        fputs(", ", stdout);
    }
    print_text(known->name);
    printf("\\fR \\fI%s\\fR\n", known->value_name ? known->value_name : "");
    print_text(known->doc);
    putchar('\n');
}

static void print_verb(const verb *self)
{
    printf(".SS nock %s %s\n", self->name, self->files);
    print_text(self->summary);
    puts(".");
    print_lines(self->details);
    for (flag_id id = FLAG_END + 1; id < FLAG_COUNT; id++) {
        if (verb_takes(self, id) && !flags[id].is_common &&
            (!flags[id].is_for_input || self->reads_no_input))
            print_flag(&flags[id]);
    }
    print_lines(self->examples);
}

int main(void)
{
    const nock_entry *format = NULL;

    puts(".TH NOCK 1 \"\" \"nock " NOCK_VERSION "\"\n"
         ".SH NAME\n"
         "nock \\- read, check, query and convert Apache Arrow data\n"
         ".SH SYNOPSIS\n"
         ".B nock\n"
         ".I VERB FILE\n"
         ".RI [ FLAGS ]\n"
         ".SH DESCRIPTION");
    print_text(about_files);

    puts(".SH VERBS");
    for (const verb *const *known = verbs; *known; known++)
        print_verb(*known);

    puts(".SH FLAGS OF THE VERBS THAT READ ROWS");
    for (flag_id id = FLAG_END + 1; id < FLAG_COUNT; id++) {
        if (flags[id].is_for_input)
            print_flag(&flags[id]);
    }
    puts(".SH FLAGS OF EVERY VERB");
    for (flag_id id = FLAG_END + 1; id < FLAG_COUNT; id++) {
        if (flags[id].is_common)
            print_flag(&flags[id]);
    }

    puts(".SH FORMATS");
    print_text("\"nock convert --help\" lists the options of each.\n");
    for (int64_t i = 0; (format = nock_registry_entry(NOCK_ENTRY_FORMAT, i)); i++)
        print_item(nock_entry_name(format), nock_entry_doc(format));

    puts(".SH EXIT STATUS");
    print_text(about_exit_codes);
    return fflush(stdout) != 0 || ferror(stdout);
}
