/* From requested chunk sizes to stored ones, by the rules under "Packing" in doc/format.md. */
#include "format/packing.h"

#include "example.h"

static void check_sizes(struct index *index, int slots, const int64_t *sizes)
{
    REQUIRE_EQ(index->header.slots, slots);
    for (int i = 0; i < slots; i++)
        CHECK_EQ(index->slots[i].size, sizes[i]);
    index_free(index);
}

static void each_request_is_rounded_to_whole_blocks(void)
{
    struct index index = index_of(100, LIST(0, 1, 100, 101));
    CHECK(round_slots(&index));
    check_sizes(&index, LIST(0, 100, 100, 200));
}

static void the_last_slot_of_a_group_takes_the_padding(void)
{
    enum role roles[6] = {MAY_COLLECT};
    struct index index = index_of(512, LIST(100, 200, 300, 150, 250, 120));
    CHECK(pack_slots(&index, (struct packing){.group_size = 3}, roles));
    for (int i = 0; i < COUNT(roles); i++)
        CHECK_EQ(roles[i], i == 0 || i == 5 ? COLLECTS : SENDS);
    check_sizes(&index, LIST(100, 200, 300, 150, 274, 512));
}

static void in_merge_mode_the_first_slot_has_room_for_its_group(void)
{
    struct index index = index_of(512, LIST(100, 200, 300, 150, 250, 120));
    CHECK(pack_slots(&index, (struct packing){3, true}, (enum role[6]){MAY_COLLECT}));
    check_sizes(&index, LIST(1024, 512, 512, 512, 512, 512));
}

static void a_slot_joins_up_to_the_quota_exactly(void)
{
    struct index index = index_of(100, LIST(60, 40, 60, 40));
    CHECK(pack_slots(&index, (struct packing){2, false}, (enum role[4]){MAY_COLLECT}));
    check_sizes(&index, LIST(60, 40, 60, 40));
    index = index_of(100, LIST(60, 41, 60, 39));
    CHECK(pack_slots(&index, (struct packing){2, false}, (enum role[4]){MAY_COLLECT}));
    check_sizes(&index, LIST(100, 100, 60, 40));
}

static void a_given_role_overrides_the_quota(void)
{
    struct index index = index_of(100, LIST(90, 90, 5, 5));
    enum role roles[] = {MAY_COLLECT, SENDS, MAY_COLLECT, COLLECTS};
    CHECK(pack_slots(&index, (struct packing){2, false}, roles));
    check_sizes(&index, LIST(90, 110, 100, 100));
}

static void the_number_of_groups_changes_at_the_thresholds(void)
{
    static const struct {
        int slots, request, fsblksize, group_size, first_group;
    } cases[] = {
        /* A block each, so that only the number of slots matters. */
        {15, 64, 64, 0, 1},
        {16, 64, 64, 0, 4},
        {31, 64, 64, 0, 8},
        {32, 64, 64, 0, 4},
        {255, 64, 64, 0, 32},
        {256, 64, 64, 0, 16},
        {511, 64, 64, 0, 32},
        {512, 64, 64, -1, 16},
        /* Totals of 33, 32, 16, 8, 4 and 2 blocks: at a threshold, the next rule applies. */
        {512, 33, 512, 0, 31},
        {512, 1, 16, 0, 32},
        {512, 1, 32, 0, 64},
        {512, 1, 64, 0, 128},
        {512, 1, 128, 0, 128},
        {512, 1, 256, 0, 256},
        /* A wish knows no thresholds, but gets no more groups than there are blocks. */
        {512, 64, 64, 2, 2},
        {10, 64, 64, 4, 4},
        {10, 64, 64, 99, 10},
        {16, 8, 64, 2, 8},
        {4, 0, 64, 1, 4},
    };
    for (int i = 0; i < COUNT(cases); i++) {
        int64_t requests[512];
        enum role roles[512] = {MAY_COLLECT};
        for (int slot = 0; slot < COUNT(requests); slot++)
            requests[slot] = cases[i].request;
        at_case("case %d", i);
        struct index index = index_of(cases[i].fsblksize, cases[i].slots, requests);
        CHECK(pack_slots(&index, (struct packing){cases[i].group_size, false}, roles));
        int members = 1;
        while (members < cases[i].slots && roles[members] == SENDS)
            members++;
        CHECK_EQ(members, cases[i].first_group);
        index_free(&index);
    }
}

static void no_two_collectors_share_a_block(void)
{
    for (unsigned round = 0; round < 500; round++) {
        unsigned seed = round;
        int64_t requests[40];
        enum role roles[COUNT(requests)] = {MAY_COLLECT};
        int slots = 1 + rand_r(&seed) % COUNT(requests), fsblksize = 1 + rand_r(&seed) % 600;
        for (int i = 0; i < slots; i++)
            requests[i] = rand_r(&seed) % 4 ? rand_r(&seed) % 400 : 0;
        at_case("seed %u", round);
        struct index index = index_of(fsblksize, slots, requests);
        CHECK(pack_slots(&index, (struct packing){rand_r(&seed) % 8, round % 2}, roles));
        CHECK_EQ(index.stride % fsblksize, 0);
        for (int i = 0; i < slots; i++) {
            CHECK(index.slots[i].size >= requests[i]);
            CHECK(roles[i] == SENDS || index.slots[i].start % fsblksize == 0);
        }
        index_free(&index);
    }
}

static void requests_that_overflow_are_refused(void)
{
    struct index index = index_of(512, LIST(MAX_OFFSET, INT64_MAX));
    CHECK(!round_slots(&index));
    CHECK(!pack_slots(&index, (struct packing){0}, (enum role[2]){MAY_COLLECT}));
    index_free(&index);
}

RUN_TESTS(TEST(each_request_is_rounded_to_whole_blocks),
          TEST(the_last_slot_of_a_group_takes_the_padding),
          TEST(in_merge_mode_the_first_slot_has_room_for_its_group),
          TEST(a_slot_joins_up_to_the_quota_exactly), TEST(a_given_role_overrides_the_quota),
          TEST(the_number_of_groups_changes_at_the_thresholds),
          TEST(no_two_collectors_share_a_block), TEST(requests_that_overflow_are_refused))
