/* Letters in one buffer. */
#include "team/mail.h"

#include "../support/harness.h"

static void letters_of_any_length_stay_apart_and_aligned(void)
{
    static const char text[] = "seventeen letters";
    struct mail mail = {0};
    for (int to = 0; to < COUNT(text); to++)
        put(mail_to(&mail, to), text, to);
    mail_seal(&mail, 42);
    CHECK_EQ(mail_count(&mail), COUNT(text));

    int to = 0;
    for_each_letter (letter, &mail) {
        struct reader reader = letter_text(letter);
        CHECK(letter->from == 42 && letter->to == to);
        CHECK_EQ((uintptr_t)reader.next % 8, 0);
        CHECK_EQ(reader.left, to);
        CHECK(!memcmp(reader.next, text, to++));
    }
    mail_free(&mail);
}

static void sealing_adds_nothing(void)
{
    struct mail mail = {0};
    mail_seal(&mail, 0);
    CHECK_EQ(mail_count(&mail), 0);
    put_text(mail_to(&mail, 1), "hi");
    mail_seal(&mail, 0);
    mail_seal(&mail, 0);
    REQUIRE_EQ(mail_count(&mail), 1);
    CHECK_EQ(letter_after(&mail, NULL)->size, 3);
    mail_free(&mail);
}

static void a_failure_lasts_through_later_letters(void)
{
    struct mail mail = {0};
    CHECK(!buffer_extend(mail_to(&mail, 1), SIZE_MAX));
    put32(mail_to(&mail, 2), 0);
    mail_seal(&mail, 0);
    CHECK(mail.bytes.failed);
    mail_free(&mail);
}

RUN_TESTS(TEST(letters_of_any_length_stay_apart_and_aligned), TEST(sealing_adds_nothing),
          TEST(a_failure_lasts_through_later_letters))
