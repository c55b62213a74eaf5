/* The calls that need no handle. */
#include "api/call.h"

const char *sion_last_error(void)
{
    return error_last();
}

int sion_last_cause(void)
{
    return error_last_cause();
}

int sion_get_version(int *main_version, int *sub_version, int *patch_level, int *fileformat_version)
{
    give_int(main_version, SION_MAIN_VERSION);
    give_int(sub_version, SION_SUB_VERSION);
    give_int(patch_level, SION_VERSION_PATCHLEVEL);
    give_int(fileformat_version, SION_FILEFORMAT_VERSION);
    return SION_SUCCESS;
}

int sion_get_endianness(void)
{
    return HOST_IS_BIG_ENDIAN;
}

void sion_swap(void *target, void *source, int size, int n, int do_swap)
{
    if (!target || !source || size <= 0 || n <= 0)
        return;
    memmove(target, source, (size_t)size * n);
    if (do_swap)
        reverse_each(target, size, n);
}

int sion_is_thread_safe(void)
{
    return 1;
}

int sion_lock_register_lock_callbacks(int lock(void *), int unlock(void *), void *lock_data)
{
    return lock && unlock && process_lock_register(lock, unlock, lock_data);
}

int sion_lock_user_callbacks_defined(void)
{
    return process_lock_is_registered();
}
