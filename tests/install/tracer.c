/* A tracing tool, which writes a container of its own before the program starts. Its container gets
 * one stream with the prefix of its library's names. */
#include <sion.h>
#include <stdlib.h>

__attribute__((constructor)) static void trace(void)
{
    static const char text[] = SION_LVERSION_PREFIX "sion";
    int sid =
        sion_open("trace.sion", "bw", &(int){1}, &(int){1}, &(sion_int64 *){&(sion_int64){64}},
                  &(sion_int32){512}, &(int *){&(int){0}}, NULL);
    if (!sion_fwrite(text, sizeof text - 1, 1, sid) || !sion_close(sid))
        exit(EXIT_FAILURE);
}
