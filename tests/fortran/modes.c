/* Which arguments of an open are inputs depends on its direction, so the Fortran routines have to
 * read a mode as the library does. */
#undef NDEBUG
#include <assert.h>
#include <string.h>

#include "../../fortran/opening.h"

static bool writes(char *mode)
{
    int fsblksize = -1;
    struct opening open = _sion_opening_begin((struct open_arguments){
        .name = {"name", 4}, .mode = {mode, strlen(mode)}, .fsblksize = &fsblksize});
    _sion_opening_end(&open, -1);
    return open.writes;
}

int main(void)
{
    assert(writes("BW") && writes(" w , atomic") && writes("keyval, Wb  ") && writes("bw,append"));
    assert(writes("Ba") && writes("append") && writes("append = yes"));
    assert(!writes("BR") && !writes("br,append=no") && !writes("r,stage=w") && !writes("r,write"));
    assert(!writes("") && !writes(",") && !writes("b w"));
    return 0;
}
