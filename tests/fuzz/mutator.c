/* Mutations that suit a container. Offsets in the file are absolute, so most leave every byte in
 * its place, and none is spent on the prefix, which no parser interprets. */
#include "fuzz.h"

enum { PREFIX_AT = FIXED_HEADER_SIZE - PREFIX_SIZE, WINDOW = 64 };

size_t LLVMFuzzerMutate(uint8_t *data, size_t size, size_t max_size);
size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed);

/* Sets a number to one beside its old value, a power of two, the file's size or 0. */
static void change_number(uint8_t *number, size_t file_size, bool big_endian, unsigned *seed)
{
    uint64_t old;
    memcpy(&old, number, sizeof old);
    uint64_t bases[] = {ordered64(old, big_endian), (uint64_t)1 << rand_r(seed) % 64, file_size, 0};
    int step = rand_r(seed) % 2 ? rand_r(seed) % 3 - 1 : rand_r(seed) % 65 - 32;
    uint64_t value = bases[rand_r(seed) % 4] + step;
    if (rand_r(seed) % 2)
        memcpy(number, &(uint64_t){ordered64(value, big_endian)}, 8);
    else
        memcpy(number, &(uint32_t){ordered32(value, big_endian)}, 4);
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t max_size, unsigned seed)
{
    int choice = rand_r(&seed) % 16;
    if (!choice || size < FIXED_HEADER_SIZE + WINDOW)
        return LLVMFuzzerMutate(data, size, max_size);
    size_t at = rand_r(&seed) % (size - PREFIX_SIZE - 7);
    if (at >= PREFIX_AT)
        at += PREFIX_SIZE;
    if (choice == 1)
        return at;
    if (choice < 10) {
        change_number(data + at - at % 4, size, data[4] & 1, &seed);
    } else {
        size_t window = min64(WINDOW, (int64_t)(size - at));
        LLVMFuzzerMutate(data + at, window, window);
    }
    return size;
}
