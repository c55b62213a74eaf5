/* Modes and folders that are refused, whether all ranks give them or only one. */
#include <locale.h>
#include <unistd.h>

#include "simulation.h"

static const struct {
    const char *mode, *complaint;
} bad_modes[] = {{"kepe=3", "kepe"},
                 {"%s%n", "%s%n"},
                 {"w", "\"w\""},
                 {"append", "append"},
                 {"=3", "not a word"},
                 {"keep", "keep takes"},
                 {"keep=0", "keep takes"},
                 {"keep=-1", "keep takes"},
                 {"keep=3;every=1h", "keep takes"},
                 {"keep=3 every=1h", "keep takes"},
                 {"keep=99999999999999999999", "keep takes"},
                 {"milestone=", "milestone takes"},
                 {"milestone=1,000", "000"},
                 {"every", "every takes"},
                 {"every=30", "ambiguous"},
                 {"every=01:30", "ambiguous"},
                 {"every=1,5h", "ambiguous"},
                 {"every=1h30", "every takes"},
                 {"every=30m1h", "every takes"},
                 {"every=-5m", "every takes"},
                 {"every=1:60:00", "every takes"},
                 {"every=1:00:00:00", "every takes"},
                 {"every=99999999999999999999d", "ten years"},
                 {"walltime", "SLURM_JOB_END_TIME"},
                 {"walltime=", "walltime takes"},
                 {"signal", "USR1"},
                 {"signal=KILL", "USR1"},
                 {"restart=", "restart takes"},
                 {"restart=-1", "restart takes"},
                 {"restart=latest", "restart takes"},
                 {"files=-1", "files takes"},
                 {"walltime=1", "ambiguous"},
                 {"lease=0s", "lease takes"},
                 {"local=~nobody/x", "local takes"},
                 {"local=${TMPDIR:-/tmp}", "local takes"},
                 {"local=$(pwd)", "local takes"},
                 {"from=old,restart=no", "from does not combine"},
                 {"atomic=perhaps", "atomic takes"}};

SERIES_TEST(a_bad_mode_is_refused_before_anything_is_made)
{
    unsetenv("SLURM_JOB_END_TIME");
    for (int i = 0; i < COUNT(bad_modes); i++) {
        const char *mode = bad_modes[i].mode, *complaint = bad_modes[i].complaint;
        at_case("%s", mode);
        CHECK_FAILS(open_series(task, FOLDER, mode), -1, USAGE, complaint);
        CHECK_FAILS(open_series(task, FOLDER, is_last(task) ? mode : ""), -1, USAGE, complaint);
    }
    setenv("SLURM_JOB_END_TIME", is_last(task) ? "2030-01-01T12:00:00" : "1893499200", 1);
    CHECK_FAILS(open_series(task, FOLDER, "walltime"), -1, USAGE, "seconds since 1970");
    unsetenv("SLURM_JOB_END_TIME");
    CHECK_EQ(count_files("*"), 0);
}

SERIES_TEST(blanks_capitals_and_empty_words_do_no_harm)
{
    run_job(task, " KEEP\u00a0=\u00a03 ,, Milestone=\"100\",\r\n", "0 1 2 3 4");
    CHECK_HOLDS(task, "0 2 3 4");
}

/* There, I is not the capital of i. serial.sh makes the locale. */
SERIES_TEST(capitals_do_no_harm_in_a_turkish_locale)
{
    if (!setlocale(LC_ALL, "tr_TR.ISO-8859-9")) {
        puts("skipped: there is no Turkish locale");
        return;
    }
    run_job(task, "KEEP=1,MILESTONE=2,ATOMIC,WALLTIME=90MIN,async=1MIB,signal=sigquit", "2 3 5");
    CHECK(setlocale(LC_ALL, "C"));
    CHECK_HOLDS(task, "2 5");
}

SERIES_TEST(a_bad_folder_is_refused)
{
    struct path long_name = path_of("%0300d", 0);
    const char *const folders[] = {NULL, "", "file", "file/below", "nowhere", long_name.text};
    BY_HAND(task, (save_file("file", "mine", 4), CHECK_EQ(symlink("gone/away", "nowhere"), 0)));
    allow_messages();
    for (int i = 0; i < COUNT(folders); i++)
        for (int on_all = 0; on_all < 2; on_all++) {
            at_case("folder %d", i);
            CHECK_EQ(open_series(task, on_all || is_last(task) ? folders[i] : FOLDER, ""), -1);
            CHECK(strstr(sion_last_error(), folders[i] && *folders[i] ? folders[i] : "folder"));
        }
}

/* Each pair either works through a restart and a going back, or is refused with both names. */
SERIES_TEST(any_two_words_work_together_or_are_refused)
{
    static const char *const words[] = {"keep=1",     "milestone=2",  "restart=yes", "restart=2",
                                        "restart=no", "from=seed",    "lease=1s",    "local=disk",
                                        "stage=.",    "overlaps=any", "atomic=no",   "sync=no",
                                        "files=2",    "async",        "collective",  "nochecksum",
                                        "every=1h",   "complete=no",  "background"};
    static const char *const refused[] = {"restart=no,from=seed", "local=disk,stage=.",
                                          "stage=.,background"};
    allow_messages();
    for (int pair = 0; pair < COUNT(words) * COUNT(words); pair++) {
        int first = pair / COUNT(words), second = pair % COUNT(words);
        if (first >= second || (!is_full_run() && task->size > 1 && pair % 7))
            continue;
        struct path mode = path_of("%s,%s", words[first], words[second]);
        at_case("%s", mode.text);
        enter_new_folder();
        run_job(task, "", "2 3");
        BY_HAND(task, copy_file(file_of(2, "").text, "seed"));
        int run = open_series(task, FOLDER, mode.text);
        if (!strcmp(mode.text, refused[0]) || !strcmp(mode.text, refused[1]) ||
            !strcmp(mode.text, refused[2])) {
            CHECK_FAILS(run, -1, USAGE, "does not combine");
            continue;
        }
        CHECK_EQ(restore(task, run), strstr(mode.text, "restart=no")  ? SION_SERIES_EMPTY
                                     : strstr(mode.text, "restart=2") ? 2
                                                                      : 3);
        save_steps(task, run, "4 6 7 5");
        CHECK(sion_series_close(run));
        CHECK_EQ(restored_with(task, ""), 5);
    }
}
