/* Two MPI ranks use the current folder as if it were local. Rank 1 prints what came of it, a line
 * for each experiment. */
#include <fcntl.h>
#include <mpi.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "../support/check.h"

static int rank;

static void wait_for_other(void)
{
    MPI_Barrier(MPI_COMM_WORLD);
}

static void store(const char *name, const char *text)
{
    int fd = open(name, O_WRONLY | O_CREAT | O_TRUNC, 0644);
    REQUIRE(pwrite(fd, text, 3, 0) == 3 && close(fd) == 0);
}

static void show(const char *title, const char *name)
{
    if (rank == 1) {
        char text[8] = "nothing";
        int fd = open(name, O_RDONLY);
        if (fd >= 0) {
            REQUIRE(pread(fd, text, 3, 0) == 3 && close(fd) == 0);
            text[3] = '\0';
        }
        printf("%s: %s\n", title, text);
    }
    wait_for_other();
}

static void look_up_names(void)
{
    show("before", "name");
    if (rank == 0)
        store("name", "old");
    wait_for_other();
    show("created", "name");
    REQUIRE(close(open(".", O_RDONLY)) == 0);
    show("dot opened", "name");
    REQUIRE(close(open("../mount", O_RDONLY)) == 0);
    show("folder opened", "name");
    if (rank == 0) {
        store("pending", "new");
        REQUIRE(link("name", "kept") == 0 && rename("pending", "name") == 0);
    }
    wait_for_other();
    show("replaced", "name");
    if (rank == 0)
        REQUIRE(unlink("kept") == 0);
    wait_for_other();
    show("old file deleted", "name");
}

/* Each rank changes a byte of its own, in one page. */
static void share_a_page(const char *name, int flags, bool locks)
{
    if (rank == 0)
        store(name, "...");
    wait_for_other();
    int fd = open(name, O_RDWR | flags);
    struct flock range = {.l_type = F_WRLCK, .l_whence = SEEK_SET, .l_start = rank, .l_len = 1};
    REQUIRE(!locks || fcntl(fd, F_SETLKW, &range) == 0);
    for (int turn = 0; turn < 4; turn++) {
        if (turn == rank)
            REQUIRE(pwrite(fd, rank ? "b" : "a", 1, rank) == 1);
        if (turn == 3 - rank)
            REQUIRE(close(fd) == 0);
        wait_for_other();
    }
    show(name, name);
    fd = open(name, O_RDONLY);
    REQUIRE(posix_fadvise(fd, 0, 0, POSIX_FADV_DONTNEED) == 0 && close(fd) == 0);
    show("  pages dropped", name);
}

static void keep_a_write(void)
{
    if (rank == 0)
        store("held", "old");
    int fd = rank == 0 ? open("held", O_RDWR) : -1;
    REQUIRE(rank == 1 || pwrite(fd, "new", 3, 0) == 3);
    wait_for_other();
    show("written", "held");
    REQUIRE(rank == 1 || close(fd) == 0);
    wait_for_other();
    show("closed", "held");
}

int main(int argc, char **argv)
{
    MPI_Init(&argc, &argv);
    MPI_Comm_rank(MPI_COMM_WORLD, &rank);
    if (argc == 1) {
        look_up_names();
        share_a_page("plain", 0, false);
        share_a_page("O_DSYNC", O_DSYNC, false);
        share_a_page("locked", 0, true);
        keep_a_write();
    } else {
        struct statfs system;
        REQUIRE(statfs(".", &system) == 0);
        if (rank == 1) {
            store("source", "new");
            printf("type: %lx\n", (unsigned long)system.f_type);
            printf("rename: %d\n", rename("source", argv[1]));
        }
        show("renamed", argv[1]);
    }
    MPI_Finalize();
    return EXIT_SUCCESS;
}
