/* Summing and wording the coverage of checksums. */
#include "coverage.h"

struct coverage coverage_of_file(const sion_file_info_t *file)
{
    struct coverage coverage;
    sion_int64 covered = file->covered_bytes, total = file->data_bytes;
    char share[16] = "none stored";
    if (file->has_checksums && total == 0)
        snprintf(share, sizeof share, "no data");
    else if (file->has_checksums) /* rounded down, so that 100% means every byte */
        snprintf(share, sizeof share, "%d%%", (int)(100.0L * covered / total));
    snprintf(coverage.text, sizeof coverage.text, "cover %lld of %lld bytes (%s)", covered, total,
             share);
    return coverage;
}

struct coverage coverage_of_input(const struct input *in)
{
    sion_file_info_t all = {0};
    const sion_file_info_t *file;
    for (int index = 0; (file = sion_get_file_info(in->sid, index)); index++) {
        all.has_checksums |= file->has_checksums;
        all.data_bytes += file->data_bytes;
        all.covered_bytes += file->covered_bytes;
    }
    return coverage_of_file(&all);
}
