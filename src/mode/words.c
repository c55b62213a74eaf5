/* Splitting a mode into words, and reading their values. */
#include "mode/words.h"

#include <ctype.h>
#include <stdio.h>

bool next_word(const char **text, struct word *word)
{
    while (*text) {
        int span = (int)min64((int64_t)strcspn(*text, ","), INT_MAX);
        int length = (int)min64((int64_t)strcspn(*text, ",="), span);
        *word = (struct word){.name = trimmed((struct slice){*text, length})};
        if (length < span)
            word->value = trimmed((struct slice){*text + length + 1, span - length - 1});
        *text = (*text)[span] ? *text + span + 1 : NULL;
        if (word->name.length || word->value.text)
            return true;
    }
    return false;
}

struct slice trimmed(struct slice slice)
{
    static const char padding[] = " \t\r\n\"'";
    while (slice.length && strchr(padding, slice.text[slice.length - 1]))
        slice.length--;
    for (; slice.length && strchr(padding, *slice.text); slice.length--)
        slice.text++;
    return slice;
}

int refuse_value(const struct word *word, const char *wanted)
{
    return refuse("%.*s takes %s, not \"%.*s\"", word->name.length, word->name.text, wanted,
                  (int)min64(word->value.length, 100), word->value.text ? word->value.text : "");
}

bool word_says_yes(const struct word *word)
{
    struct slice value = word->value;
    return !value.text || is(value, "yes") || is(value, "on") || is(value, "true") ||
           is(value, "1");
}

bool word_says_no(const struct word *word)
{
    struct slice value = word->value;
    return is(value, "") || is(value, "no") || is(value, "off") || is(value, "false") ||
           is(value, "0");
}

int word_as_switch(const struct word *word, bool *on)
{
    *on = word_says_yes(word);
    return *on || word_says_no(word) ? 0 : refuse_value(word, "yes or no");
}

/* Takes up to 12 digits from the front; negative if there are none, or more. */
static int64_t take_digits(struct slice *slice)
{
    int digits = slice->text ? (int)min64((int64_t)strspn(slice->text, "0123456789"), 13) : 0;
    if (!digits || digits > 12)
        return -1;
    int64_t number = strtoll(slice->text, NULL, 10);
    *slice = (struct slice){slice->text + digits, slice->length - digits};
    return number;
}

int word_as_count(const struct word *word, int *count)
{
    struct slice rest = word->value;
    int64_t number = take_digits(&rest);
    if (number < 0 || number > INT_MAX || rest.length)
        return refuse_value(word, "a whole number");
    *count = (int)number;
    return 0;
}

/* The units are those of partest: K and KiB are 1024, KB is 1000. */
int word_as_size(const struct word *word, int64_t *size)
{
    static const struct {
        const char *name;
        int64_t bytes;
    } units[] = {{"", 1},
                 {"b", 1},
                 {"k", KiB},
                 {"ki", KiB},
                 {"kib", KiB},
                 {"kb", 1000},
                 {"m", MiB},
                 {"mi", MiB},
                 {"mib", MiB},
                 {"mb", 1000000},
                 {"g", 1024 * MiB},
                 {"gi", 1024 * MiB},
                 {"gib", 1024 * MiB},
                 {"gb", 1000000000}};
    struct slice rest = word->value;
    int64_t number = take_digits(&rest);
    for (size_t i = 0; number > 0 && i < sizeof units / sizeof *units; i++)
        if (is(trimmed(rest), units[i].name) && number <= MiB * MiB / units[i].bytes) {
            *size = number * units[i].bytes;
            return 0;
        }
    return refuse_value(word, "a size such as 64M, of at most 1024G");
}

/* Takes $NAME or ${NAME} from the front, and gives the name; an absent one if there is none. */
static struct slice take_variable(struct slice *rest)
{
    bool braced = rest->length > 1 && rest->text[1] == '{';
    struct slice name = {rest->text + 1 + braced, 0};
    int room = rest->length - 1 - braced;
    while (name.length < room &&
           (isalnum((unsigned char)name.text[name.length]) || name.text[name.length] == '_'))
        name.length++;
    if (*rest->text != '$' || !name.length ||
        (braced && (name.length == room || name.text[name.length] != '}')))
        return (struct slice){0};
    int taken = 1 + name.length + 2 * braced;
    *rest = (struct slice){rest->text + taken, rest->length - taken};
    return name;
}

int word_as_path(const struct word *word, char path[PATH_MAX])
{
    size_t used = 0;
    if (word_says_yes(word) || !word->value.length)
        return refuse_value(word, "a directory");
    for (struct slice rest = word->value; rest.length;) {
        struct slice name = take_variable(&rest), next = {rest.text, 1};
        if (name.text) {
            char variable[256];
            (void)snprintf(variable, sizeof variable, "%.*s", name.length, name.text);
            if (!(next.text = getenv(variable)) || !*next.text)
                return refuse("%.*s: the variable %s is not set", word->name.length,
                              word->name.text, variable);
            next.length = (int)strnlen(next.text, PATH_MAX);
        } else {
            int taken = 1 + (rest.length > 1 && !strncmp(rest.text, "$$", 2)); /* stands for one */
            rest = (struct slice){rest.text + taken, rest.length - taken};
        }
        if (used + next.length >= PATH_MAX)
            return refuse_value(word, "a directory with a shorter name");
        memcpy(path + used, next.text, next.length);
        path[used += next.length] = 0;
    }
    return 0;
}
