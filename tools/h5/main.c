/* sion2h5: converts a container to an HDF5 file, which gets its name only once it is complete. */
#include <errno.h>
#include <stdlib.h>
#include <string.h>

#include "../common/checkpoint.h"
#include "../common/names.h"
#include "../common/output.h"
#include "../common/progress.h"
#include "../common/tool.h"
#include "base/base.h"
#include "export.h"

static const struct tool sion2h5 = {
    .name = "sion2h5",
    .options = TOOL_OPTIONS,
    .synopsis = "FILE OUT.h5",
    .operands = 2,
    .help = "Convert the container FILE to HDF5. Each array becomes a dataset at its name, and\n"
            "the other data of each task a dataset of bytes: /streams/00000, ...\n"
            "Attributes are kept, and the axes that `dimensions` names become dimension scales.\n"
            "Of a sparse array only the written part is stored.\n"
            "An existing OUT.h5 is replaced only once the conversion is complete.\n"
            "The folder of a series means the checkpoint that a restart would take.\n\n",
};

/* HDF5 would print its whole stack. The innermost entry of the first failure has the cause. If that
 * is a system call's, its text is quoted amid two lines of addresses and counts. */
static herr_t print_cause(unsigned depth, const H5E_error2_t *entry, void *path)
{
    static const char before[] = "error message = '";
    static bool said;
    (void)depth;
    const char *quote = strstr(entry->desc, before);
    const char *cause = quote ? quote + strlen(before) : entry->desc;
    if (!said)
        tool_note("cannot write to %s: %.*s", (const char *)path,
                  (int)strcspn(cause, quote ? "'" : "\n"), cause);
    said = true;
    return 0;
}

static herr_t on_failure(hid_t stack, void *path)
{
    return H5Ewalk2(stack, H5E_WALK_UPWARD, print_cause, path);
}

/* In the format before HDF5 1.8 a group keeps its names in one block, which is read and written
 * whole for each new name once it has outgrown the cache. With a sieve buffer, HDF5 would read and
 * write 64 KiB for each shorter run of a slab. */
static hid_t create_file(const char *path)
{
    hid_t access = H5Pcreate(H5P_FILE_ACCESS), file = H5I_INVALID_HID;
    if (access >= 0 && H5Pset_libver_bounds(access, H5F_LIBVER_V18, H5F_LIBVER_LATEST) >= 0 &&
        H5Pset_sieve_buf_size(access, 0) >= 0)
        file = H5Fcreate(path, H5F_ACC_TRUNC, H5P_DEFAULT, access);
    return release(access, true) ? file : H5I_INVALID_HID;
}

static bool write_file(const struct input *in, char *path)
{
    /* Nobody else uses the pending name, and some parallel file systems have no locks. Unlike the
     * property for this, the variable exists in every HDF5 that locks. */
    if (setenv("HDF5_USE_FILE_LOCKING", "FALSE", 1) != 0)
        return tool_fail("cannot start HDF5: %s", strerror(errno));
    /* Its exit handler would close again a file whose close has failed, and crash. */
    if (H5dont_atexit() < 0 || H5Eset_auto2(H5E_DEFAULT, on_failure, path) < 0)
        return tool_fail("cannot start HDF5");
    hid_t file = create_file(path);
    progress_start(input_total(in));
    struct buffer datasets = {0};
    bool ok = file >= 0 && export_arrays(in, file, &datasets) && export_streams(in, file) &&
              export_axes(&datasets, file);
    datasets_free(&datasets);
    return release(file, ok);
}

static bool convert(char *path, const char *out)
{
    char pending[PATH_MAX];
    if (!locate_file(out, 0, true, pending))
        return tool_fail("cannot create %s", out);
    struct input in;
    if (!input_open(&in, path))
        return false;
    if (!output_replaceable(out, &in) || !output_replaceable(pending, &in)) {
        input_close(&in);
        return false;
    }
    bool written =
        (begin_replacement(out) || tool_fail("cannot create %s", out)) && write_file(&in, pending);
    bool ok = input_close(&in) && written &&
              (commit_replacement(out) || tool_fail("cannot create %s", out));
    if (!ok)
        output_discard(pending);
    return ok;
}

int main(int argc, char **argv)
{
    tool_start(&sion2h5, argc, argv);
    tool_next_option(); /* there are only the common ones */
    char *path = container_meant_by(argv[optind]);
    bool ok = path && convert(path, argv[optind + 1]);
    free(path);
    return tool_finish(ok);
}
