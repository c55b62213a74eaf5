/* Blosc can be built without some of its codecs. The linker puts the function here between the
 * library and Blosc, to give the answer of such a build. */
#include "grid.h"

static const char *lacking = "";

/* NOLINTBEGIN: the linker dictates the reserved names. */
int __real_blosc_compname_to_compcode(const char *name);
int __wrap_blosc_compname_to_compcode(const char *name);

int __wrap_blosc_compname_to_compcode(const char *name)
{
    return strcmp(name, lacking) ? __real_blosc_compname_to_compcode(name) : -1;
}

/* NOLINTEND */

SERIAL_TEST(a_codec_that_blosc_lacks_is_refused_before_a_file_is_made)
{
    lacking = "zstd";
    CHECK_FAILS(open_streams("f", "bw,keyval,compress=zstd", 1, 1), -1, TOO_NEW, "zstd");
    CHECK_EQ(count_files("f*"), 0);
    CHECK(sion_close(open_streams("f", "bw,keyval,compress=lz4", 1, 1)));
    lacking = "";
}

SERIAL_TEST(a_box_in_a_codec_that_blosc_lacks_is_too_new_and_the_others_are_read)
{
    static const char *const codecs[] = {"lz4", "zstd"}; /* and the names of the arrays */
    sion_box whole = share(300, 0, 1, 0);
    for (int i = 0; i < COUNT(codecs); i++) {
        lacking = codecs[i];
        int sid = open_serially(corpus_path("../samples/compressed-1.sion").text);
        CHECK_FAILS(reads_grid(sion_box_read, sid, lacking, whole), 0, TOO_NEW, lacking);
        CHECK(reads_grid(sion_box_read, sid, codecs[!i], whole) && sion_close(sid));
    }
    lacking = "";
}
