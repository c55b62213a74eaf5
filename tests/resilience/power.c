/* What sync and atomic promise when the power fails. */
#include <stdatomic.h>

#include "../support/fault.h"
#include "disk.h"
#include "replacements.h"
#include "sampling.h"

static int cut_power_while_writing(const struct kind *kind, struct checkpoint checkpoint)
{
    disk_watch();
    write_checkpoint(kind, checkpoint);
    return disk_stop();
}

static bool is_safe_after_close(const struct kind *kind, struct checkpoint checkpoint)
{
    enter_new_folder();
    at_case("%s, %d files", checkpoint.mode, checkpoint.nfiles);
    int harshest = cut_power_while_writing(kind, checkpoint) - CUTS_PER_MOMENT;
    return hash_of_files(path_of("%s/*", folder_after_cut(harshest).text).text) ==
           hash_of_files("*");
}

KIND_TEST(sync_makes_every_byte_and_name_safe, ON_PACKING_GENERIC | ON_MAPPED_GENERIC)
{
    static const struct checkpoint ways[] = {
        {"bw,sync", 1, FIRST, false},
        {"bw,sync", 3, FIRST, true},
        {"bw,sync,nochecksum,keyval", 2, FIRST, false},
        {"bw,sync,collective,collsize=2", 2, FIRST, false},
        {"bw,sync,buddy", 2, FIRST, false},
        {"bw,atomic,buddy", 2, FIRST, false},
    };
    /* A mapped open makes no buddy copies, and warns of that. */
    for (int i = 0; i < COUNT(ways); i++)
        if (!(kind->id & ON_MAPPED && strstr(ways[i].mode, "buddy")))
            CHECK(is_safe_after_close(kind, ways[i]));
    /* Nobody pays for a sync unasked, and the model does lose data. */
    CHECK(!is_safe_after_close(kind, (struct checkpoint){"bw", 2, SECOND, false}));
}

static atomic_int syncs;

static void count_syncs(const char *call, int synced)
{
    (void)call;
    syncs += synced >= 0;
}

KIND_TEST(an_atomic_writer_that_declines_sync_never_waits_for_the_disk, ON_GENERIC)
{
    for (int nfiles = 1; nfiles <= 2; nfiles++) {
        syncs = 0;
        fault_observe(count_syncs);
        write_checkpoint(kind, (struct checkpoint){"bw,atomic,sync=no", nfiles, FIRST, false});
        write_checkpoint(kind, (struct checkpoint){"bw,atomic,sync=no", nfiles, SECOND, false});
        CHECK_EQ(syncs, 0);
        write_checkpoint(kind, (struct checkpoint){"bw,atomic", nfiles, THIRD, false});
        fault_observe(NULL);
        CHECK(syncs > 0);
    }
}

KIND_TEST(a_power_cut_during_atomic_replacement_leaves_a_whole_checkpoint, ON_GENERIC)
{
    for (int i = COUNT(replacements) - 1; i >= 0; i -= sample_stride(4)) {
        const struct replacement *r = &replacements[i];
        enter_new_folder();
        write_checkpoint(kind, r->previous);
        int cuts = cut_power_while_writing(kind, r->next);
        for (int cut = 0; cut < cuts; cut = next_in_sample(i, cut, 4)) {
            struct path name = path_of("%s/" CHECKPOINT, folder_after_cut(cut).text);
            at_case("replacement %d, %.40s", i, name.text);
            check_either(kind, name.text, r, cut >= cuts - CUTS_PER_MOMENT);
        }
    }
}
