/* The site's INI file. A section's name is a pattern for containers, and each line under it is a
 * mode word, with or without a value. Every line is checked, whichever container is being opened.
 */
#include "mode/site.h"

#include <fnmatch.h>
#include <ini.h>

#include "mode/mode.h"
#include "mode/words.h"
#include "os/part.h"

#define MAX_CONFIG MiB

struct config {
    const char *name;
    char *rest; /* of the text */
    int line;
    bool applies; /* the present section */
    bool is_bare; /* the present line has a word alone, which is not the same as an empty value */
    struct buffer *words;
    int err;
};

/* Patterns may be long, and may hold brackets, which inih's section names cannot. */
static int enter_section(struct config *config, char *line, int length)
{
    if (line[length - 1] != ']')
        return refuse("a section lacks its closing ]");
    struct slice pattern = trimmed((struct slice){line + 1, length - 2});
    if (!pattern.length)
        return refuse("a section has no pattern");
    line[pattern.text - line + pattern.length] = 0;
    config->applies = !fnmatch(pattern.text, config->name, 0) ||
                      !fnmatch(pattern.text, path_base(config->name), 0);
    return 0;
}

/* The length of a line without its comment and trailing blanks. */
static int useful_length(const char *line)
{
    int length = 0;
    for (int i = 0; line[i]; i++) {
        bool blank = strchr(" \t", line[i]);
        if (strchr("#;", line[i]) && (!i || strchr(" \t", line[i - 1])))
            break;
        length = blank ? length : i + 1;
    }
    return length;
}

/* Hands inih one setting at a time: unindented, or it would continue the one before, and with a
 * sign after a bare word. */
static char *next_setting(char *setting, int room, void *context)
{
    struct config *config = context;
    while (!config->err && config->rest) {
        char *line = config->rest, *end = line + strcspn(line, "\r\n");
        config->rest = *end ? end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1) : NULL;
        config->line++;
        *end = 0;
        line += strspn(line, " \t");
        int length = useful_length(line);
        if (length > room - 4 && *line != '[')
            config->err = refuse("a setting has at most %d characters", room - 4);
        else if (length && *line == '[')
            config->err = enter_section(config, line, length);
        else if (length) {
            line[length] = 0;
            (void)snprintf(setting, room, "%s%s\n", line, strpbrk(line, "=:") ? "" : "=");
            config->is_bare = !strpbrk(line, "=:");
            return setting;
        }
    }
    return NULL;
}

static int take_setting(void *context, const char *section, const char *name, const char *value)
{
    (void)section;
    struct config *config = context;
    char *word;
    config->err = print_new(&word, "%s%s%s,", name, config->is_bare ? "" : "=", value);
    if (!config->err)
        config->err = mode_check_site(word);
    if (!config->err && config->applies)
        put(config->words, word, strlen(word));
    free(word);
    return !config->err;
}

static int load_text(const char *path, struct buffer *text)
{
    struct part part;
    struct source source;
    int err = part_open(&part, path, READ_ONLY);
    if (!err)
        err = part_source(&part, &source);
    if (!err && source.size > MAX_CONFIG)
        err = fail_in(path, EFBIG, "SION_CONFIG names a file of more than 1 MiB");
    if (!err)
        err = source_load(&source, text, source.size, 0);
    err = first_error(err, part_close(&part));
    part_free(&part);
    if (!err && memchr(text->data, 0, text->size))
        err = fail_in(path, EILSEQ,
                      "SION_CONFIG names a file that is not plain text; save it as UTF-8");
    put_text(text, "");
    return first_error(err, buffer_status(text));
}

int config_read(const char *path, const char *name, struct buffer *words)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    struct buffer text = {0};
    int err = load_text(path, &text);
    if (!err) {
        struct config config = {name, text.data, .applies = true, .words = words};
        if (!strncmp(text.data, byte_order_mark, 3))
            config.rest += 3;
        if (ini_parse_stream(next_setting, &config, take_setting, &config) && !config.err)
            config.err = refuse("not a setting");
        if (config.err) {
            struct error cause = error_take();
            err = fail_in(NULL, -config.err, "%.*s:%d: %.400s", PATH_MAX, path, config.line,
                          cause.text);
        }
    }
    buffer_free(&text);
    return err;
}
