/* The causes of failures, the word `quiet`, and removing a container. */
#include <errno.h>
#include <unistd.h>

#include "../support/fault.h"
#include "grid.h"

static int open_quietly(char *name)
{
    return sion_open(name, "br,quiet", &(int){0}, &(int){0}, NULL, &(sion_int32){0}, NULL, NULL);
}

/* The frame fails a test that prints. */
SERIAL_TEST(a_quiet_failure_has_a_cause_and_a_text)
{
    CHECK(open_quietly("f") < 0 && strstr(sion_last_error(), "f: "));
    CHECK_EQ(sion_last_cause(), SION_CAUSE_NOT_FOUND);
    CHECK(open_streams("f", "bw,files=-1,quiet", 1, 1) < 0);
    CHECK_EQ(sion_last_cause(), SION_CAUSE_USAGE);

    int sid = open_streams("f", "bw,keyval,quiet", 1, 1);
    CHECK(!sion_list_write(sid, "l", 0, 1, "x") && sion_last_cause() == SION_CAUSE_USAGE);
    CHECK(open_quietly("f") < 0 && sion_last_cause() == SION_CAUSE_UNCLOSED);
    CHECK(sion_list_write(sid, "l", SION_TYPE_INT8, 6, "needle") && sion_close(sid));

    flip_bit("f", offset_in_file("f", "needle", 6));
    sid = open_quietly("f");
    CHECK(sion_box_count(sid, "l") < 0 && sion_last_cause() == SION_CAUSE_DAMAGED);
    CHECK(!sion_close(sid) && sion_last_cause() == SION_CAUSE_DAMAGED);
}

SERIAL_TEST(errors_of_the_system_have_their_causes)
{
    static const int causes[][2] = {{EACCES, SION_CAUSE_PERMISSION},
                                    {ENOSPC, SION_CAUSE_NO_SPACE},
                                    {EDQUOT, SION_CAUSE_NO_SPACE},
                                    {EIO, SION_CAUSE_IO}};
    for (int i = 0; i < COUNT(causes); i++) {
        bool seen = false;
        for (int nth = 1, struck = true; struck; nth++) {
            at_case("call %d fails with %d", nth, causes[i][0]);
            int sid = open_streams("f", "bw,quiet", 1, 1);
            CHECK_EQ(sion_fwrite("x", 1, 1, sid), 1);
            fault_arm(nth, causes[i][0]);
            bool closed = sion_close(sid);
            const char *call = fault_disarm();
            if ((struck = call != NULL) && !closed)
                seen |=
                    CHECK_EQ(sion_last_cause(), strstr(call, "alloc") || !strcmp(call, "strdup") ||
                                                        !strcmp(call, "vasprintf")
                                                    ? SION_CAUSE_NO_MEMORY
                                                    : causes[i][1]);
        }
        CHECK(seen);
    }
}

TEAM_TEST(a_removal_takes_all_files_of_the_container_and_no_others, ON_PACKING_GENERIC, 3)
{
    write_sample(task, "c", "bw,buddy", 3);
    write_sample(task, "c2", "bw", 1);
    team_barrier(task);
    if (task->rank)
        return;
    save_file("c.notes", "mine", 4);
    CHECK(count_files("*") == 8 && unlink("c.000001") == 0);
    CHECK(sion_remove("c") && count_files("*") == 2);
    CHECK_REFUSED_WITH(sion_remove("c.notes"), 0, "c.notes", "");
    CHECK(sion_remove("c")); /* what is not there is removed already */
    CHECK_FAILS(sion_remove(NULL), 0, USAGE, "");
    CHECK_EQ(count_files("*"), 2);
}

SERIAL_TEST(a_container_that_is_being_written_is_not_removed)
{
    static const char *const modes[] = {"bw", "bw,atomic", "ba"};
    for (int i = 0; i < COUNT(modes); i++) {
        at_case("%s", modes[i]);
        int sid = open_streams("f", modes[i], 2, 2);
        CHECK_REFUSED_WITH(sion_remove("f"), 0, "f", "writ");
        CHECK(sion_close(sid) && sion_close(open_serially("f")));
    }
    CHECK(sion_remove("f") && count_files("*") == 0);
    CHECK_FAILS(sion_reject(12345, "why"), 0, USAGE, "not open");
}
