/* Spreading the site's words. */
#include "mode/site.h"

#include "mode/mode.h"

static int join_words(const char *from_file, const char *roots, char **words)
{
    const char *own = getenv(VARIABLE("OPTIONS")), *options = own ? own : roots;
    if (words_read(&(struct words){0}, options, A_SITE)) {
        struct error cause = error_take();
        return refuse(VARIABLE("OPTIONS") ": %.400s", cause.text);
    }
    return *from_file || *options ? print_new(words, "%s%s", from_file, options) : 0;
}

int site_post(const struct team *team, const char *name, struct messages *messages, char **words)
{
    const char *path = getenv(VARIABLE("CONFIG")), *options = getenv(VARIABLE("OPTIONS"));
    struct buffer from_file = {0};
    int err = path && *path ? config_read(path, name, &from_file) : 0;
    if (!err && from_file.size) {
        put_text(&from_file, "");
        err = buffer_status(&from_file);
    }
    if (!err)
        err = join_words(from_file.size ? from_file.data : "", "", words);
    for (int member = ROOT + 1; !err && *words && member < team->size; member++) {
        struct buffer *text = message_to(messages, member);
        put_text(text, from_file.size ? from_file.data : "");
        put_text(text, options ? options : "");
    }
    buffer_free(&from_file);
    return err;
}

int site_collect(const struct messages *messages, char **words)
{
    const struct message *message = message_after(messages, NULL);
    if (!message)
        return join_words("", "", words);
    struct reader text = message_body(message);
    const char *from_file = take_text(&text);
    return join_words(from_file, take_text(&text), words);
}

int site_words(struct team *team, int err, const char *name, char **words)
{
    struct messages messages = {0};
    *words = NULL;
    if (!err && team->rank == ROOT)
        err = site_post(team, name, &messages, words);
    err = team_exchange(team, err, &messages, NULL);
    if (!err && team->rank != ROOT)
        err = site_collect(&messages, words);
    messages_free(&messages);
    return err;
}
