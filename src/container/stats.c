/* Adding up the members' times, and finding the one that has held up the others. */
#include "container/container.h"

#include <stdio.h>
#include <unistd.h>

struct member_stats {
    struct stats stats;
    int64_t member;
    int64_t standstill, background;
    char node[64];
};

void stats_count_bytes(struct container *container)
{
    container->stats.in_calls = container->stats.spent[TRANSFER];
    for (const struct stream *it = container->streams;
         it < container->streams + container->nstreams; it++)
        container->stats.bytes +=
            container->mode.writes ? contents_length(&it->contents) - it->inherited : it->delivered;
}

static double seconds(int64_t nanoseconds)
{
    return (double)nanoseconds * 1e-9;
}

/* All leave the open together, so the time to the close tells who came late, even if it went into
 * the program's own I/O. After a barrier, only the transfer tells. The last part of that is left
 * out where it is spent waiting for a collector. */
static int64_t slowness(const struct container *container, const struct stats *stats)
{
    int64_t arrival = stats->outside + stats->in_calls;
    return arrival + (uses_backlogs(container) ? stats->in_calls : stats->spent[TRANSFER]);
}

static void print_line(const struct container *container, const struct member_stats *all,
                       size_t count)
{
    const struct member_stats *slowest = all;
    int64_t bytes = 0, longest = 1, most[PHASES] = {0}, standstill = 0, background = 0;
    char apart[80] = "";
    for (const struct member_stats *it = all; it < all + count; it++) {
        int64_t total = 0;
        for (int phase = 0; phase < PHASES; phase++) {
            most[phase] = max64(most[phase], it->stats.spent[phase]);
            total += it->stats.spent[phase];
        }
        longest = max64(longest, total);
        bytes += it->stats.bytes;
        standstill = max64(standstill, it->standstill);
        background = max64(background, it->background);
        if (slowness(container, &it->stats) > slowness(container, &slowest->stats))
            slowest = it;
    }
    if (container->stats.waits)
        (void)snprintf(apart, sizeof apart, "; standstill %.6f s, background %.6f s",
                       seconds(standstill), seconds(background));
    print_notice(
        "SION_STATS", container->fileset.name,
        "%s %" PRId64 " bytes in %.6f s, %.1f MB/s; open %.6f s, transfer %.6f s, protection %.6f "
        "s, commit %.6f s%s; slowest task %" PRId64 " on node %s",
        container->mode.writes ? "wrote" : "read", bytes, seconds(longest),
        (double)bytes / 1e6 / seconds(longest), seconds(most[OPENING]), seconds(most[TRANSFER]),
        seconds(most[PROTECTION]), seconds(most[COMMIT]), apart, slowest->member, slowest->node);
}

void stats_print(struct container *container)
{
    struct member_stats own = {container->stats, container->team->rank, .node = "?"};
    const struct waits *waits = container->stats.waits;
    if (waits) {
        int64_t now = container->stats.since, since = waits->since;
        own.standstill = waits->standstill + (since ? max64(0, now - since) : 0);
        own.background = max64(0, now - waits->background_since - *waits->idle);
        own.stats.spent[COMMIT] = max64(0, own.stats.spent[COMMIT] - *waits->idle);
    }
    struct buffer all = {0};
    const char *node = getenv(VARIABLE("NODE"));
    if (node && *node)
        (void)snprintf(own.node, sizeof own.node, "%s", node);
    else
        (void)gethostname(own.node, sizeof own.node - 1);
    put(&all, &own, sizeof own);
    if (!team_gather(container->team, 0, &all) && is_root(container))
        print_line(container, (void *)all.data, all.size / sizeof own);
    error_forget();
    buffer_free(&all);
}
