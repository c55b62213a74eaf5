/* The site's INI file. A section's name is a pattern for containers, and each line under it is a
 * mode word, with or without a value. Every line is checked, whichever container is being opened.
 */
#include "mode/site.h"

#include <fnmatch.h>

#include "mode/mode.h"
#include "mode/syntax.h"
#include "os/path.h"
#include "os/text_file.h"

#define MAX_CONFIG MiB

/* A line without its comment and the blanks around it. */
static char *strip(char *line)
{
    size_t length = 0;
    line += strspn(line, " \t");
    for (size_t i = 0; line[i] && !(strchr("#;", line[i]) && (!i || strchr(" \t", line[i - 1])));
         i++)
        length = strchr(" \t", line[i]) ? length : i + 1;
    line[length] = 0;
    return line;
}

/* Sets *applies to whether the section's pattern matches the container's name. */
static int enter_section(char *line, const char *name, bool *applies)
{
    if (!ends_with(line, "]"))
        return refuse("a section lacks its closing ]");
    struct slice pattern = trimmed((struct slice){line + 1, (int)strlen(line) - 2});
    if (!pattern.length)
        return refuse("a section has no pattern");
    line[pattern.text - line + pattern.length] = 0;
    *applies = !fnmatch(pattern.text, name, 0) || !fnmatch(pattern.text, path_base(name), 0);
    return 0;
}

static int take_line(char *line, const char *name, bool *applies, struct buffer *words)
{
    if (*line == '[')
        return enter_section(line, name, applies);
    char *sign = strpbrk(line, "=:");
    if (sign)
        *sign = '=';
    if (*line && *applies)
        put_formatted(words, "%s,", line);
    return words_read(&(struct words){0}, line, A_SITE);
}

int config_read(const char *path, const char *name, struct buffer *words)
{
    static const char byte_order_mark[] = "\xEF\xBB\xBF";
    struct buffer text = {0};
    int err = text_load(path, MAX_CONFIG, &text);
    if (err)
        error_append(" (" VARIABLE("CONFIG") " names this file)");
    char *rest = err ? NULL : text.data + (strncmp(text.data, byte_order_mark, 3) ? 0 : 3);
    bool applies = true;
    for (int number = 1; !err && rest; number++) {
        char *line = rest, *end = line + strcspn(line, "\r\n");
        rest = *end ? end + (end[0] == '\r' && end[1] == '\n' ? 2 : 1) : NULL;
        *end = 0;
        if (take_line(strip(line), name, &applies, words)) {
            struct error cause = error_take();
            err = refuse("%.*s:%d: %.400s", PATH_MAX, path, number, cause.text);
        }
    }
    buffer_free(&text);
    return err;
}
