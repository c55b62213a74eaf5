/* The constants of the interface. */
#ifndef SION_SION_CONST_H
#define SION_SION_CONST_H

#include "sion_platform.h"

/* The SIONlib release whose interface and file format this library provides. */
#define SION_MAIN_VERSION 1
#define SION_SUB_VERSION 7
#define SION_VERSION_PATCHLEVEL 6
#define SION_FILEFORMAT_VERSION 5
#define SION_GIT_VERSION "libsion-" LIBSION_VERSION_TEXT
#define SION_SVN_VERSION SION_GIT_VERSION
#ifndef SION_LVERSION_PREFIX /* "l" in the variant for tracing tools */
#define SION_LVERSION_PREFIX ""
#endif

/* libsion's own version, as 100 * major + minor, and as text. SIONlib does not define these. */
#define LIBSION_VERSION 102
#define LIBSION_VERSION_TEXT "1.2"

/* Results of calls. */
#define SION_SUCCESS 1
#define SION_NOT_SUCCESS 0
#define SION_SIZE_NOT_VALID (-1)
#define SION_ANSI_SIZE_NOT_VALID 0

/* Results of sion_last_cause. */
#define SION_CAUSE_NONE 0
#define SION_CAUSE_USAGE 1 /* a wrong argument, mode or order of calls */
#define SION_CAUSE_NOT_FOUND 2
#define SION_CAUSE_UNCLOSED 3 /* its writer is at work, or has died */
#define SION_CAUSE_DAMAGED 4
#define SION_CAUSE_TOO_NEW 5 /* it needs a newer libsion, or one with more built in */
#define SION_CAUSE_PERMISSION 6
#define SION_CAUSE_NO_SPACE 7
#define SION_CAUSE_NO_MEMORY 8
#define SION_CAUSE_IO 9
#define SION_CAUSE_REJECTED 10 /* by sion_reject, by `complete`, or after a refused transfer */

/* Results of callbacks. */
#define SION_STD_SUCCESS 0
#define SION_STD_NOT_SUCCESS 1

/* Handles. */
#define SION_SMALLEST_VALID_ID 0
#define SION_ID_UNDEF (-1)
#define SION_ID_NOT_VALID (-1)

#define SION_UNKNOWN (-1)
#define SION_AUTOMATIC (-1)

/* Arguments of sion_seek and sion_seek_key. */
#define SION_CURRENT_RANK (-101)
#define SION_CURRENT_BLK (-102)
#define SION_CURRENT_BLOCK SION_CURRENT_BLK
#define SION_CURRENT_CHUNK SION_CURRENT_BLK
#define SION_CURRENT_POS (-103)
#define SION_ABSOLUTE_POS (-104)
#define SION_END_POS (-105)

/* Modes of sion_dup. */
#define SION_DUP_ALL (-201)
#define SION_DUP_RANK (-202)
#define SION_DUP_RANK_KEY (-203)

/* Key-value modes. A container is either NONE or INLINE. */
#define SION_KEYVAL_NONE 50
#define SION_KEYVAL_INLINE 51
#define SION_KEYVAL_META 52
#define SION_KEYVAL_HASH 53
#define SION_KEYVAL_UNKNOWN 54
#define SION_KEYVAL_NOTSET 55

/* Element types passed to the callbacks of the generic interface. */
#define _SION_INT32 10
#define _SION_INT64 11
#define _SION_CHAR 12

/* What a task does with a file of a buddy checkpoint. */
#define SION_ROLE_NONE 0
#define SION_ROLE_COLLECTOR 1
#define SION_ROLE_SENDER 2
#define SION_ROLE_WRITER 4
#define SION_ROLE_NOWRITER 8
#define SION_ROLE_READER 16
#define SION_ROLE_NOREADER 32
#define SION_ROLE_COLLECTOR_READER 64
#define SION_GET_IO_INFO_FLAG_NONE 0

#endif
