/* A serial client that compresses a list, and prints "0 1" from its two ends. */
#include <sion.h>
#include <sion_array.h>

enum { COUNT = 100000 };

static int open_client(const char *mode)
{
    sion_int64 *sizes = &(sion_int64){4096};
    return sion_open("client.sion", mode, &(int){1}, &(int){1}, &sizes, &(sion_int32){4096},
                     &(int *){&(int){0}}, NULL);
}

int main(void)
{
    static sion_int32 written[COUNT], got[COUNT];
    written[COUNT - 1] = 1;
    got[0] = -1;
    int sid = open_client("bw,keyval,compress=zstd");
    if (!sion_list_write(sid, "list", SION_TYPE_INT32, COUNT, written) || !sion_close(sid))
        return 1;
    sid = open_client("br");
    if (!sion_array_read(sid, "list", &(sion_int64){0}, NULL, &(sion_int64){COUNT}, NULL, got))
        return 1;
    printf("%d %d\n", got[0], got[COUNT - 1]);
    return !sion_close(sid);
}
