/* Messages in one buffer. */
#include "team/messages.h"

#include "../support/harness.h"

static size_t messages_count(const struct messages *messages)
{
    size_t count = 0;
    for_each_message (message, messages)
        count++;
    return count;
}

static void messages_of_any_length_stay_apart_and_aligned(void)
{
    static const char text[] = "seventeen messages";
    struct messages messages = {0};
    for (int to = 0; to < COUNT(text); to++)
        put(message_to(&messages, to), text, to);
    messages_seal(&messages, 42);
    CHECK_EQ(messages_count(&messages), COUNT(text));

    int to = 0;
    for_each_message (message, &messages) {
        struct reader reader = message_body(message);
        CHECK(message->from == 42 && message->to == to);
        CHECK_EQ((uintptr_t)reader.next % 8, 0);
        CHECK_EQ(reader.left, to);
        CHECK(!memcmp(reader.next, text, to++));
    }
    messages_free(&messages);
}

static void sealing_adds_nothing(void)
{
    struct messages messages = {0};
    messages_seal(&messages, 0);
    CHECK_EQ(messages_count(&messages), 0);
    put_text(message_to(&messages, 1), "hi");
    messages_seal(&messages, 0);
    messages_seal(&messages, 0);
    REQUIRE_EQ(messages_count(&messages), 1);
    CHECK_EQ(message_after(&messages, NULL)->size, 3);
    messages_free(&messages);
}

static void a_failure_lasts_through_later_messages(void)
{
    struct messages messages = {0};
    CHECK(!buffer_extend(message_to(&messages, 1), SIZE_MAX));
    put32(message_to(&messages, 2), 0);
    messages_seal(&messages, 0);
    CHECK(messages.bytes.failed);
    messages_free(&messages);
}

RUN_TESTS(TEST(messages_of_any_length_stay_apart_and_aligned), TEST(sealing_adds_nothing),
          TEST(a_failure_lasts_through_later_messages))
