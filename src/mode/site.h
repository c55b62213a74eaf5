/* The mode words that a site adds to every open, without rebuilding the program: first those of
 * the INI file that SION_CONFIG names, then those of SION_OPTIONS.
 *
 * The root reads the file and tells the others. It tells them its variable too, for a launcher
 * that does not hand it on; a member that has its own keeps that. */
#ifndef MODE_SITE_H
#define MODE_SITE_H

#include "team/team.h"

/* At the root: posts the words for the container of that name, if there are any. Both give the
 * words from malloc, or NULL. */
int site_post(const struct team *team, const char *name, struct messages *messages, char **words);

/* At the others, with the root's message if there is one. */
int site_collect(const struct messages *messages, char **words);

/* Collective: both, with an exchange of their own. A member can fail alone in it. */
int site_words(struct team *team, int err, const char *name, char **words);

/* config.c: appends the file's words for that name, each followed by a comma. */
int config_read(const char *path, const char *name, struct buffer *words);

#endif
