/* sionunpack: extracts or lists the files that sionpack has stored. */
#include "../common/console.h"
#include "../common/tool.h"
#include "unpack.h"

static const struct tool sionunpack = {
    .name = "sionunpack",
    .options = "-" TOOL_OPTIONS "tl", /* the dash makes getopt return each operand, as OPERAND */
    .synopsis = "IN DIR [NAME...]",
    .help = "  or:  sionunpack --list IN [NAME...]\n"
            "Extract the files that sionpack has stored in the container IN into the folder DIR.\n"
            "With NAMEs, only those files and folders. Nothing outside DIR is ever written.\n\n"
            "  -t, --list     list the names, and extract nothing\n"
            "  -l, --long     the same, with mode, size, time and the target of a link\n",
    .long_options = {{"list", no_argument, NULL, 't'}, {"long", no_argument, NULL, 'l'}},
};

enum { OPERAND = 1 };

/* Takes out what a shell's completion and find add: "./" and surplus slashes. */
static void simplify(char *path)
{
    char *end = path + (*path == '/');
    const char *first = end;
    for (const char *name = first; *name;) {
        size_t length = strcspn(name, "/"), step = length + (name[length] == '/');
        if (length > 1 || (length == 1 && *name != '.')) {
            if (end > first)
                *end++ = '/';
            memmove(end, name, length);
            end += length;
        }
        name += step;
    }
    *end = '\0';
}

static bool choose(struct archive *archive, char **names, int count)
{
    bool ok = true;
    archive->entries[0].is_wanted = count == 0;
    for (int i = 0; i < count; i++) {
        bool is_empty = !*names[i]; /* an unset variable must not stand for everything */
        simplify(names[i]);
        struct entry *entry = is_empty ? NULL : archive_find(archive, names[i]);
        if (entry)
            entry->is_wanted = true;
        else
            ok = tool_fail("'%s' is not in %s", names[i], archive->in.path);
    }
    for (size_t i = 1; i < archive->count; i++)
        archive->entries[i].is_wanted |= archive->entries[archive->entries[i].parent].is_wanted;
    return ok;
}

/* As ls shows them. */
static void spell_mode(const struct head *head, char text[static 11])
{
    text[0] = (char)(head->kind == REGULAR ? '-' : head->kind);
    for (int i = 0; i < 9; i++)
        text[1 + i] = (char)(head->mode & (S_IRUSR >> i) ? "rwx"[i % 3] : '-');
    for (int i = 0; i < 3; i++)
        if (head->mode & (S_ISUID >> i))
            text[3 + 3 * i] = (text[3 + 3 * i] == 'x' ? "sst" : "SST")[i];
    text[10] = '\0';
}

static void print_details(const struct archive *archive, struct entry *entry, const char *slash)
{
    const struct entry *file = original_of(archive, entry);
    char mode[11], time[64] = "?";
    struct tm local;
    spell_mode(&file->head, mode);
    if (localtime_r(&file->head.modified.tv_sec, &local))
        strftime(time, sizeof time, "%F %T", &local);
    const char *arrow = file != entry ? " link to " : file->target ? " -> " : "";
    const char *other = file != entry ? file->path : file->target;
    console_line(stdout, "%s %12" PRId64 " %s %s%s%s%s", mode, file->head.size, time, entry->path,
                 slash, arrow, other ? other : "");
}

static bool list(const struct archive *archive, bool with_details)
{
    for (size_t i = 1; i < archive->count; i++) {
        struct entry *entry = &archive->entries[i];
        const char *slash = entry->head.kind == FOLDER ? "/" : "";
        if (entry->is_wanted && with_details)
            print_details(archive, entry, slash);
        else if (entry->is_wanted)
            console_line(stdout, "%s%s", entry->path, slash);
    }
    return true;
}

/* `listing` is the letter of that option, or 0. */
static bool unpack(int listing, char **operands, int count)
{
    int needed = listing ? 1 : 2;
    if (count < needed)
        return tool_fail("too few file names; try 'sionunpack --help'");
    struct archive archive;
    if (!archive_open(&archive, operands[0]))
        return false;
    bool ok = choose(&archive, operands + needed, count - needed) &&
              (listing ? list(&archive, listing == 'l') : extract(&archive, operands[1]));
    return archive_close(&archive) && ok;
}

int main(int argc, char **argv)
{
    int end_of_options = 1, count = 0, listing = 0;
    while (end_of_options < argc && strcmp(argv[end_of_options], "--") != 0)
        end_of_options++;
    char **operands = argv + 1; /* they are gathered over the arguments that have been read */

    tool_start(&sionunpack, end_of_options, argv);
    tool_ignore_tuning();
    for (int option; (option = tool_next_option());) {
        if (option == OPERAND)
            operands[count++] = optarg;
        else if (listing != 'l')
            listing = option;
    }
    for (int i = end_of_options + 1; i < argc; i++)
        operands[count++] = argv[i];
    return tool_finish(unpack(listing, operands, count));
}
