/* The trailer: what libsion adds to a file, where SIONlib does not look. flag2 holds its offset. */
#ifndef FORMAT_TRAILER_H
#define FORMAT_TRAILER_H

#include "format/index.h"

/* Appends the trailer to the encoded tables. The header's fields must be final. */
int encode_trailer(struct buffer *tables, const struct index *index);

/* Completes an index whose header and tables are decoded. */
int decode_trailer(const struct source *source, struct index *index, bool verify);

/* The stamp is the first section, so that it can be had without reading the rest. */
int peek_at_trailer(const struct source *source, const struct header *header, struct stamp *stamp);

/* Takes the number of blocks and the table's offset from the trailer's record of them. */
int decode_closing_fields(const struct source *source, struct header *header);

#endif
