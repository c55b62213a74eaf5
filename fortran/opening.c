/* Copies the arguments of an open from a Fortran program, and its outputs back. */
#include "opening.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "mode/mode.h"

/* Stores a few bytes, and says false if `place` is a constant. The kernel does the storing, since
 * it answers read-only memory with an error and not with a signal. */
static bool store_unless_constant(void *place, const void *value, size_t size)
{
    int ends[2];
    bool constant = false;
    if (pipe2(ends, O_CLOEXEC) == 0) {
        constant = write(ends[1], value, size) == (ssize_t)size && read(ends[0], place, size) < 0 &&
                   errno == EFAULT;
        (void)close(ends[0]);
        (void)close(ends[1]);
    }
    /* A variable must get its value even if there was no descriptor to spare. */
    if (!constant)
        memcpy(place, value, size);
    return !constant;
}

#define STORE_IF_CHANGED(place, value)                                                             \
    do {                                                                                           \
        if ((place) && *(place) != (value))                                                        \
            (void)store_unless_constant(place, &(value), sizeof *(place));                         \
    } while (0)

void _sion_store_padded(struct text text, const char *string)
{
    if (!text.length || !store_unless_constant(text.chars, *string ? string : " ", 1))
        return;
    for (size_t i = 0; i < text.length; i++)
        text.chars[i] = (char)(*string ? *string++ : ' ');
}

struct opening _sion_opening_begin(struct open_arguments program)
{
    struct opening opening = {
        .program = program,
        .name = trimmed_copy(program.name),
        .mode = trimmed_copy(program.mode),
    };
    opening.writes = opening.mode && mode_writes(opening.mode);
    if (opening.writes) {
        opening.ntasks = program.ntasks ? *program.ntasks : 0;
        opening.nfiles = program.nfiles ? *program.nfiles : 0;
        opening.chunksize = program.chunksize ? *program.chunksize : 0;
        opening.fsblksize = program.fsblksize ? *program.fsblksize : 0;
    }
    return opening;
}

static void store_outputs(const struct opening *opening)
{
    const struct open_arguments *program = &opening->program;
    if (!opening->writes) {
        STORE_IF_CHANGED(program->ntasks, opening->ntasks);
        STORE_IF_CHANGED(program->nfiles, opening->nfiles);
        STORE_IF_CHANGED(program->chunksize, opening->chunksize);
    }
    STORE_IF_CHANGED(program->globalrank, opening->globalrank);
    STORE_IF_CHANGED(program->fsblksize, opening->fsblksize);
    if (opening->newfname)
        _sion_store_padded(program->newfname, opening->newfname);
}

void _sion_opening_end(struct opening *opening, int sid)
{
    if (sid >= 0)
        store_outputs(opening);
    free(opening->name);
    free(opening->mode);
    free(opening->newfname);
}
