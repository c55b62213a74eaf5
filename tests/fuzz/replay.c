/* Runs a target over the files named, without a fuzzer. libFuzzer brings its own main, and this
 * member of the archive is then left out. */
#include "fuzz.h"

int main(int argc, char **argv)
{
    static uint8_t bytes[MiB];
    REQUIRE(argc > 1);
    for (int i = 1; i < argc; i++) {
        puts(argv[i]);
        FILE *file = fopen(argv[i], "rb");
        REQUIRE(file);
        size_t size = fread(bytes, 1, sizeof bytes, file);
        REQUIRE(feof(file) && !fclose(file));
        LLVMFuzzerTestOneInput(bytes, size);
    }
    return 0;
}
