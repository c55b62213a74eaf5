/* Parses recipes and carries out their steps. The table is ours, so a flaw in it just aborts. */
#include "recipe.h"

#include <stdlib.h>
#include <string.h>

#include "corpus.h"
#include "payload.h"

static char *next_column(char **rest)
{
    char *column = strtok_r(NULL, "\t\n", rest);
    if (!column)
        abort();
    return column;
}

/* Reads a list of `a` or of `a:b` and returns its length, which is 0 for `-`. */
static int parse_list(char *text, int *firsts, int *seconds)
{
    int count = 0;
    for (; *text && *text != '-'; count++) {
        if (count == RECIPE_MAX_TASKS)
            abort();
        firsts[count] = (int)strtol(text, &text, 10);
        if (seconds)
            seconds[count] = (int)strtol(text + 1, &text, 10);
    }
    return count;
}

static int parse_sizes(char *text, sion_int64 *sizes)
{
    int numbers[RECIPE_MAX_TASKS];
    int count = parse_list(text, numbers, NULL);
    for (int i = 0; i < count; i++)
        sizes[i] = numbers[i];
    return count;
}

static void parse_row(char *line, struct recipe *r)
{
    char *rest;
    *r = (struct recipe){0};
    snprintf(r->container, sizeof r->container, "%s", strtok_r(line, "\t", &rest));
    snprintf(r->writer, sizeof r->writer, "%s", next_column(&rest));
    r->processes = (int)strtol(next_column(&rest), NULL, 10);
    r->threads = (int)strtol(next_column(&rest), NULL, 10);
    snprintf(r->mode, sizeof r->mode, "%s", next_column(&rest));
    r->nfiles = (int)strtol(next_column(&rest), NULL, 10);
    r->fsblksize = (int)strtol(next_column(&rest), NULL, 10);
    r->ntasks = parse_sizes(next_column(&rest), r->requests);
    char *steps = next_column(&rest);
    for (int task = 0; task < r->ntasks; task++) {
        int length = (int)strcspn(steps, "/");
        snprintf(r->steps[task], sizeof r->steps[task], "%.*s", length, steps);
        steps += length + 1;
        r->labels[task] = task;
    }
    parse_list(next_column(&rest), r->labels, NULL);
    r->has_reinit = parse_sizes(next_column(&rest), r->reinit) > 0;
    parse_list(next_column(&rest), r->colours, r->keys);
    parse_list(next_column(&rest), r->files, r->slots);
    parse_list(next_column(&rest), r->holders, NULL);
    snprintf(r->afterwards, sizeof r->afterwards, "%s", next_column(&rest));
}

bool recipe_at(int index, struct recipe *recipe)
{
    FILE *table = fopen(corpus_path("recipes.tsv").text, "r");
    if (!table)
        abort();
    char line[512];
    bool found = true;
    for (int row = -1; found && row <= index; row++) /* row -1 is the heading */
        found = fgets(line, sizeof line, table) != NULL;
    if (fclose(table) != 0)
        abort();
    if (found)
        parse_row(line, recipe);
    return found;
}

bool recipe_named(const char *container, struct recipe *recipe)
{
    for (int index = 0; recipe_at(index, recipe); index++)
        if (strcmp(recipe->container, container) == 0)
            return true;
    return false;
}

struct step {
    char kind;
    uint64_t key;
    size_t size;
    long repeats;
};

static bool next_step(const char **text, struct step *step)
{
    *text += strspn(*text, " -");
    if (!**text)
        return false;
    char *end;
    step->kind = **text;
    step->key = strtoull(*text + 1, &end, 10);
    step->size = step->kind == 'k' ? strtoul(end + 1, &end, 10) : step->key;
    step->repeats = *end == '*' ? strtol(end + 1, &end, 10) : 1;
    *text = end;
    if (step->size > RECIPE_MAX_WRITE)
        abort();
    return true;
}

static bool run_step(const struct step *step, const void *data, int sid, FILE *fp,
                     write_function *collective_write)
{
    size_t size = step->size;
    switch (step->kind) {
    case 'w':
        return sion_fwrite(data, 1, size, sid) == size;
    case 'e':
        return sion_ensure_free_space(sid, (sion_int64)size);
    case 'f':
        return sion_ensure_free_space(sid, (sion_int64)size) && fwrite(data, 1, size, fp) == size;
    case 'c':
        return collective_write(data, 1, size, sid) == size;
    case 'k':
        return sion_fwrite_key(data, step->key, 1, size, sid) == size;
    default:
        abort();
    }
}

bool run_steps(const char *steps, int task, int sid, FILE *fp, write_function *collective_write)
{
    unsigned char data[RECIPE_MAX_WRITE];
    int64_t written = 0;
    bool succeeded = true;
    /* No early return: other tasks may be waiting in a collective step. */
    for (struct step step; next_step(&steps, &step);)
        for (long i = 0; i < step.repeats; i++) {
            payload_fill(data, task, written, step.size);
            succeeded &= run_step(&step, data, sid, fp, collective_write);
            if (step.kind != 'e')
                written += (int64_t)step.size;
        }
    return succeeded;
}
