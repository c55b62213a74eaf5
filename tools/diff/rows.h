/* Comparing tables row by row. A table is a set of rows, or a list whose elements are its rows. */
#ifndef TOOLS_DIFF_ROWS_H
#define TOOLS_DIFF_ROWS_H

#include "elements.h"

/* A list that both sides have with one type and width. */
struct column {
    const char *name;
    sion_int64 width; /* 0 if it is ragged; the column before it then has its lengths */
    sion_int64 length[SIDES];
    struct elements elements;
};

/* Where one side has its ids: in an integer field of each element of a list. */
struct ids {
    const char *list; /* NULL if there are none, and rows are matched in order */
    int type;
    struct field field;
};

struct table {
    struct subject subject;
    sion_int64 rows[SIDES];
    struct ids ids[SIDES];
    struct column *columns;
    size_t ncolumns;
};

/* Reports the rows that only one side has, and how the others differ in each column. */
bool compare_rows(struct diff *diff, struct table *table);

/* For a table without ids: says so if the sides have the same rows in different orders. */
bool report_if_reordered(struct diff *diff, const struct table *table);

#endif
