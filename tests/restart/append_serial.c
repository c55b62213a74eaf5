/* Appending through sion_open, above all to the files that SIONlib wrote. */
#include <errno.h>

#include "../support/fault.h"
#include "history.h"

enum { KEY = 4242, MORE = 1500 };

static struct history histories[MAX_TASKS];

/* What a key-value stream holds is taken to be its values, in the order of its records. */
static void load_stream(int sid, int rank, bool keyval, struct history *it)
{
    CHECK(select_stream(sid, rank));
    it->length = keyval ? 0 : sion_fread(it->bytes, 1, MAX_HISTORY, sid);
    uint64_t key;
    for (size_t size; keyval && sion_fread_key_iterator_next(sid, &key, &size);)
        it->length += sion_fread_key(it->bytes + it->length, key, 1, size, sid);
}

static void append_to(const struct recipe *recipe)
{
    static struct history found;
    bool keyval = strstr(recipe->container, "keyval");
    int sid = open_serially(recipe->container);
    for (int task = 0; task < recipe->ntasks; task++)
        load_stream(sid, task, keyval, &histories[task]);
    CHECK(sion_close(sid));

    struct recipe again = *recipe;
    sid =
        sion_open(again.container, keyval ? "ba,keyval=inline" : "ba", &again.ntasks, &(int){1},
                  &(sion_int64 *){again.requests}, &again.fsblksize, &(int *){again.labels}, NULL);
    for (int task = 0; task < recipe->ntasks; task++) {
        struct history *it = &histories[task];
        CHECK(select_stream(sid, task));
        if (keyval)
            CHECK(sion_fwrite_key(memset(it->bytes + it->length++, 'k', 1), KEY, 1, 1, sid));
        else if (recipe->requests[task] > 0) /* chunks of size 0 take nothing */
            CHECK(extend(sid, it, 20 + task, MORE));
    }
    CHECK(sion_close(sid));

    sid = open_serially(recipe->container);
    for (int task = 0; task < recipe->ntasks; task++) {
        load_stream(sid, task, keyval, &found);
        CHECK_EQ(found.length, histories[task].length);
        CHECK(!memcmp(found.bytes, histories[task].bytes, found.length));
        CHECK(sion_verify(sid, NULL, NULL));
    }
    CHECK(sion_close(sid));
}

SERIAL_TEST(every_closed_container_of_the_corpus_can_be_continued)
{
    struct recipe recipe;
    int rows = 0;
    for (; recipe_at(rows, &recipe); rows++) {
        at_case("%s", recipe.container);
        copy_from_corpus(recipe.container);
        if (strcmp(recipe.container, "unclosed.sion") != 0)
            append_to(&recipe);
    }
    CHECK(rows > 20);
}

SERIAL_TEST(only_an_appending_handle_cuts_and_only_what_is_there)
{
    int sid = open_streams("f", "bw", 1, 1);
    CHECK_EQ(sion_fwrite("abc", 1, 3, sid), 3);
    CHECK_REFUSED_WITH(sion_truncate(sid, 1), 0, "f", "appends");
    CHECK(sion_close(sid));
    sid = open_streams("f", "ba", 1, 1);
    CHECK_REFUSED_WITH(sion_truncate(sid, 4), 0, "f", "has 3 bytes");
    CHECK_REFUSED_WITH(sion_truncate(sid, -1), 0, "f", "has 3 bytes");
    CHECK(sion_close(sid));
    sid = open_serially("f");
    CHECK(holds(sid, 0, &(struct history){3, "abc"}));
    CHECK(sion_close(sid));
}

SERIAL_TEST(a_fault_in_an_append_is_reported_and_loses_nothing)
{
    struct history *kept = &histories[0], *all = &histories[1];
    allow_messages();
    for (int nth = 1, struck = 1; struck; nth++) {
        kept->length = 0;
        int sid = open_streams("f", "bw", 2, 2);
        CHECK(select_stream(sid, 1) && extend(sid, kept, 0, MORE) && sion_close(sid));
        kept->length /= 2;
        *all = *kept;

        fault_arm(nth, EIO);
        sid = open_streams("f", "ba", 2, 2);
        bool done = select_stream(sid, 1) && sion_truncate(sid, (sion_int64)kept->length) &&
                    extend(sid, all, 1, MORE);
        done = sion_close(sid) == SION_SUCCESS && done;
        const char *call = fault_disarm();
        struck = call != NULL;

        at_case("call %d, %s", nth, struck ? call : "none");
        CHECK(struck || nth > 1);
        CHECK(done || (struck && sion_repair("f", "", NULL, NULL) >= 0));
        sid = open_serially("f");
        CHECK(done ? holds(sid, 1, all) : starts_with(sid, 1, kept));
        CHECK(sion_close(sid));
    }
}
