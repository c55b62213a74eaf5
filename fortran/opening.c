/* Copies the arguments of an open from a Fortran program, and its outputs back. */
#include "opening.h"

#include <stdlib.h>
#include <string.h>

#define STORE_IF_CHANGED(place, value)                                                             \
    do {                                                                                           \
        if ((place) && *(place) != (value))                                                        \
            *(place) = (value);                                                                    \
    } while (0)

/* Some programs end their strings with char(0), as for a C function. */
char *_sion_trimmed_copy(struct text text)
{
    size_t length = strnlen(text.chars, text.length);
    while (length > 0 && text.chars[length - 1] == ' ')
        length--;
    return strndup(text.chars, length);
}

void _sion_store_padded(struct text text, const char *string)
{
    for (size_t i = 0; i < text.length; i++) {
        char letter = (char)(*string ? *string++ : ' ');
        STORE_IF_CHANGED(&text.chars[i], letter);
    }
}

static bool has_word(const char *mode, const char *word)
{
    for (;;) {
        size_t length = strcspn(mode, ",");
        if (length == strlen(word) && strncmp(mode, word, length) == 0)
            return true;
        if (!mode[length])
            return false;
        mode += length + 1;
    }
}

static bool mode_writes(const char *mode)
{
    static const char *const words[] = {"w", "wb", "bw", "a", "ab", "ba"};
    for (size_t i = 0; i < sizeof words / sizeof *words; i++)
        if (has_word(mode, words[i]))
            return true;
    return false;
}

struct opening _sion_opening_begin(struct open_arguments program)
{
    struct opening opening = {
        .program = program,
        .name = _sion_trimmed_copy(program.name),
        .mode = _sion_trimmed_copy(program.mode),
    };
    opening.writes = opening.mode && mode_writes(opening.mode);
    if (opening.writes) {
        opening.ntasks = program.ntasks ? *program.ntasks : 0;
        opening.nfiles = program.nfiles ? *program.nfiles : 0;
        opening.chunksize = program.chunksize ? *program.chunksize : 0;
        opening.fsblksize = *program.fsblksize;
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
        STORE_IF_CHANGED(program->globalrank, opening->globalrank);
    }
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
