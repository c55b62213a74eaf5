/* Splitting a mode into words, and reading their values. */
#include "mode/syntax.h"

#include <ctype.h>
#include <signal.h>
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

/* The bytes of the blank or quote at one end of a slice, or 0. Text that is pasted from a web page
 * has no-break spaces. */
static int padding_at(struct slice slice, bool at_end)
{
    if (slice.length >= 2 && !memcmp(slice.text + (at_end ? slice.length - 2 : 0), "\xC2\xA0", 2))
        return 2;
    return slice.length && strchr(" \t\r\n\"'", slice.text[at_end ? slice.length - 1 : 0]);
}

struct slice trimmed(struct slice slice)
{
    for (int bytes; (bytes = padding_at(slice, true));)
        slice.length -= bytes;
    for (int bytes; (bytes = padding_at(slice, false)); slice.length -= bytes)
        slice.text += bytes;
    return slice;
}

static int lower_case(char letter)
{
    return letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter;
}

bool is(struct slice slice, const char *wanted)
{
    int same = 0;
    while (same < slice.length && lower_case(slice.text[same]) == lower_case(wanted[same]))
        same++;
    return slice.text && same == slice.length && !wanted[same];
}

bool take_char(struct slice *rest, char wanted)
{
    bool found = rest->length && *rest->text == wanted;
    if (found)
        *rest = (struct slice){rest->text + 1, rest->length - 1};
    return found;
}

struct slice take_while(struct slice *rest, int passes(int))
{
    struct slice taken = {rest->text, 0};
    while (taken.length < rest->length && passes((unsigned char)rest->text[taken.length]))
        taken.length++;
    if (taken.length)
        *rest = (struct slice){rest->text + taken.length, rest->length - taken.length};
    return taken;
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

int64_t number_in(struct slice text)
{
    int64_t number = text.length ? 0 : -1;
    for (int i = 0; number >= 0 && i < text.length; i++) {
        int digit = text.text[i] - '0';
        number =
            digit < 0 || digit > 9 || number > (INT64_MAX - digit) / 10 ? -1 : 10 * number + digit;
    }
    return number;
}

/* The units are those of partest: K, Ki and KiB are 1024, and KB is 1000. */
int64_t size_in(struct slice text)
{
    static const char *const units[][4] = {{"b", "", "", ""},
                                           {"kb", "k", "ki", "kib"},
                                           {"mb", "m", "mi", "mib"},
                                           {"gb", "g", "gi", "gib"}};
    int64_t number = number_in(take_while(&text, isdigit)), decimal = 1, binary = 1;
    for (int power = 0; power < 4; power++, decimal *= 1000, binary *= KiB)
        for (int form = 0; form < 4; form++)
            if (number >= 0 && number <= INT64_MAX / binary &&
                is(trimmed(text), units[power][form]))
                return number * (form ? binary : decimal);
    return -1;
}

int signal_in(struct slice text)
{
    static const struct {
        const char *name;
        int number;
    } signals[] = {{"SIGUSR1", SIGUSR1}, {"SIGUSR2", SIGUSR2}, {"SIGTERM", SIGTERM},
                   {"SIGINT", SIGINT},   {"SIGHUP", SIGHUP},   {"SIGQUIT", SIGQUIT},
                   {"SIGALRM", SIGALRM}, {"SIGXCPU", SIGXCPU}, {"SIGURG", SIGURG},
                   {"SIGCONT", SIGCONT}};
    for (size_t i = 0; i < sizeof signals / sizeof *signals; i++)
        if (is(text, signals[i].name) || is(text, signals[i].name + strlen("SIG")) ||
            number_in(text) == signals[i].number)
            return signals[i].number;
    return -1;
}

static int is_in_name(int character)
{
    return isalnum(character) || character == '_';
}

/* Takes a variable or one character from the front of a path, and sets *text to what it stands for.
 * A form that a shell would replace, and we cannot, must not become the name of a folder. */
static int take_path_part(const struct word *word, struct slice *rest, struct slice *text)
{
    static const char forms[] = "a path in which only ~/, $NAME and ${NAME} are to be replaced";
    struct slice name = {"HOME", 4};
    *text = (struct slice){rest->text, 1};
    if (rest->text == word->value.text && take_char(rest, '~')) {
        if (rest->length && *rest->text != '/')
            return refuse_value(word, forms);
    } else if (!take_char(rest, '$')) {
        take_char(rest, *rest->text);
        return 0;
    } else if (take_char(rest, '{')) {
        name = take_while(rest, is_in_name);
        if (!name.length || !take_char(rest, '}'))
            return refuse_value(word, forms);
    } else if (take_char(rest, '(')) {
        return refuse_value(word, forms);
    } else if (take_char(rest, '$') || !(name = take_while(rest, is_in_name)).length) {
        return 0;
    }
    char variable[256];
    (void)snprintf(variable, sizeof variable, "%.*s", name.length, name.text);
    const char *value = getenv(variable);
    if (!value || !*value)
        return refuse("%.*s: the variable %s is not set", word->name.length, word->name.text,
                      variable);
    *text = (struct slice){value, (int)strnlen(value, PATH_MAX)};
    return 0;
}

int word_as_path(const struct word *word, char path[PATH_MAX])
{
    size_t used = 0;
    if (word_says_yes(word) || !word->value.length)
        return refuse_value(word, "a path");
    for (struct slice rest = word->value, part; rest.length;) {
        int err = take_path_part(word, &rest, &part);
        if (err || used + part.length >= PATH_MAX)
            return err ? err : refuse_value(word, "a shorter path");
        memcpy(path + used, part.text, part.length);
        path[used += part.length] = 0;
    }
    return 0;
}
