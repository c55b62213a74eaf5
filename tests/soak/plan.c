/* Draws jobs. All have words with which a checkpoint can be committed. */
#include "plan.h"

#include "../resilience/folder.h"
#include "history.h"

enum { DAY = 24 * 60 * 60, SHORT_LEASE_MS = 30 };

/* About as many system calls as rank 0 makes in a phase: up to its first commit, and after that. */
enum { CALLS_AT_FIRST = 300, CALLS_LATER = 120 };

bool runs_on(const struct plan *plan, int node)
{
    for (int i = 0; i < plan->nnodes; i++)
        if (plan->nodes[i] == node)
            return true;
    return false;
}

int files_of(const struct plan *plan)
{
    return plan->files ? plan->files : plan->nnodes;
}

int keep_of(const struct plan *plan)
{
    return plan->keep ? plan->keep : 2;
}

static void draw_nodes(struct plan *plan)
{
    int count = one_in(6) ? 1 : draw(2, MAX_RANKS), among = one_in(2) ? count : NODES;
    /* Only a disk that it shares with the job before can tell a job of that one. These share two.
     */
    if (plan->setting.has_folder_on_nodes) {
        among = MAX_RANKS;
        count = draw(3, among);
    }
    for (plan->nnodes = 0; plan->nnodes < count;) {
        int node = draw(0, among - 1);
        if (!runs_on(plan, node))
            plan->nodes[plan->nnodes++] = node;
    }
    plan->ranks = draw(count, MAX_RANKS);
}

/* As when a node has failed. */
static void replace_node(struct plan *plan)
{
    int spare = draw(0, NODES - 1), place = draw(0, plan->nnodes - 1);
    if (!runs_on(plan, spare))
        plan->nodes[place] = spare;
}

static void draw_words(struct plan *plan, bool is_first)
{
    if (is_first || one_in(5))
        plan->keep = one_in(10) ? KEEP_ALL : draw(0, 3);
    if (is_first || one_in(5))
        plan->milestone = one_in(2) ? 0 : draw(5, LONGEST_MILESTONE);
    if (is_first || one_in(8))
        plan->is_local = !one_in(3) && !plan->setting.has_folder_on_nodes;
    if (is_first || one_in(plan->scheme ? 10 : 3))
        plan->scheme = draw(NO_SCHEME, PARITY);
    plan->has_background = one_in(3);
    plan->drain = plan->is_local ? draw(0, 3) : 0;
    plan->files = one_in(3) ? draw(1, plan->ranks) : 0;

    /* A file on a local disk cannot be shared between nodes, nor a node between files of a group.
     */
    bool is_on_nodes = plan->is_local || plan->setting.has_folder_on_nodes;
    if (plan->scheme == PARITY || (is_on_nodes && plan->files != plan->ranks))
        plan->files = 0;
    if (files_of(plan) < 2)
        plan->scheme = NO_SCHEME;
}

struct plan next_plan(const struct plan *before)
{
    struct plan plan = *before;
    plan.batch = ++plan.number;
    plan.requeues = 0;
    if (plan.number == 1 || one_in(5))
        draw_nodes(&plan);
    else if (one_in(3) && !plan.setting.has_folder_on_nodes)
        replace_node(&plan);
    draw_words(&plan, plan.number == 1);
    plan.lease_ms = SHORT_LEASE_MS;
    plan.restart = RESTART_UNSAID;
    plan.rejects = one_in(15);
    plan.asks_if_due = one_in(2);
    plan.nsaves = draw(0, MAX_SAVES);
    for (int i = 0; i < MAX_SAVES; i++)
        plan.strides[i] = one_in(20) ? draw(-6, 0) : draw(1, 4);
    for (int i = 0; i <= MAX_SAVES; i++)
        plan.clock_errors[i] = plan.setting.clocks_jump && one_in(3) ? draw(-400, 400) * DAY : 0;
    plan.mishap = NO_MISHAP;
    return plan;
}

static int draw_phase(const struct plan *plan)
{
    int close = phase_of_begin(plan->nsaves);
    if (plan->mishap == STANDS_STILL)
        return draw(IN_FIRST_END + 1, close - 1);
    if (plan->nsaves && one_in(4))
        return IN_FIRST_END; /* where steps are set aside */
    return draw(plan->mishap == IS_STOPPED ? IN_RESTART : IN_OPEN_OF_SERIES, close);
}

void plan_mishap(struct plan *plan, enum mishap mishap)
{
    bool halts = mishap == IS_STOPPED || mishap == STANDS_STILL;
    if (halts)
        plan->nsaves = draw(2, MAX_SAVES);
    for (int i = 0; mishap == STANDS_STILL && i < MAX_SAVES; i++)
        plan->strides[i] = draw(1, 4);

    plan->mishap = mishap;
    plan->victim = one_in(2) ? 0 : draw(0, plan->ranks - 1);
    plan->counts_copies =
        (plan->is_local || plan->has_background) && mishap != STANDS_STILL && one_in(3);
    plan->phase = draw_phase(plan);
    int calls = plan->phase <= IN_FIRST_END && !plan->counts_copies ? CALLS_AT_FIRST : CALLS_LATER;
    plan->nth = draw(1, one_in(2) || plan->victim ? calls / 3 : calls);
    plan->full_for = one_in(2) ? INT_MAX : draw(1, CALLS_LATER);
}

static void add_number(struct path *words, const char *word, int number)
{
    if (number > 0)
        *words = path_of("%s,%s=%d", words->text, word, number);
}

struct path words_of(const struct plan *plan)
{
    static const char *const schemes[] = {"", ",buddy", ",parity"};
    struct path words = path_of("lease=%dms%s%s%s", plan->lease_ms, schemes[plan->scheme],
                                plan->has_background ? ",background" : "",
                                plan->keep == KEEP_ALL ? ",keep=all" : "");
    add_number(&words, "keep", plan->keep == KEEP_ALL ? 0 : plan->keep);
    add_number(&words, "milestone", plan->milestone);
    add_number(&words, "drain", plan->drain);
    add_number(&words, "files", plan->files);
    if (plan->restart >= 0)
        return path_of("%s,restart=%d", words.text, plan->restart);
    if (plan->restart != RESTART_UNSAID)
        return path_of("%s,restart=%s", words.text, plan->restart == RESTART_YES ? "yes" : "no");
    return words;
}

void tell_plan(const struct plan *plan)
{
    static const char *const mishaps[] = {[IS_KILLED] = "be killed",
                                          [DISK_FILLS] = "find its disk full",
                                          [IS_STOPPED] = "be stopped",
                                          [STANDS_STILL] = "stand still"};
    struct path nodes = {""};
    for (int rank = 0; rank < plan->ranks; rank++)
        nodes = path_of("%s %d", nodes.text, node_of_rank(plan, rank));
    tell("\nJob %d%s, with ranks on the nodes%s: %s%s", plan->number,
         plan->requeues ? " (requeued)" : "", nodes.text, plan->is_local ? "local=.," : "",
         words_of(plan).text);
    if (plan->mishap == EXITS_UNCLOSED)
        tell("  will exit without the close");
    else if (plan->mishap)
        tell("  will %s at call %d of rank %d%s, counted from phase %d", mishaps[plan->mishap],
             plan->nth, plan->victim, plan->counts_copies ? "'s threads" : "", plan->phase);
}
