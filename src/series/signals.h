/* Counting the signals that make a checkpoint due. Nothing here is collective. Sets of signals have
 * a bit for each number. */
#ifndef SERIES_SIGNALS_H
#define SERIES_SIGNALS_H

#include "base/error.h"

/* A handler stays installed as long as any series watches its signal. If the signal was blocked,
 * this thread now takes it, also one that has been waiting. */
int signal_watch(int number);

/* Whether the program has left the signal at its default action, or to a series. */
bool signal_is_free(int number);

/* Puts the program's own handler back. If it had none, a late signal would kill it. So the signal
 * stays without effect if it is only ever a warning, or if the job `is_ending` anyway. */
int signal_unwatch(int number, bool is_ending);

/* For a server, which gets the job's signals too and must outlive them: watches those that can
 * announce the end, unless the program has a handler. The first gives that set, for the second. */
uint64_t signals_shield(void) SHARED(signals_shield);
void signals_unshield(uint64_t signals) SHARED(signals_unshield);

unsigned signal_arrivals(uint64_t signals);

/* Signals that ask a process to end do end it when they keep coming, unless it shows that it is not
 * hung: by each step, and for as long as it is writing or reading a checkpoint. */
void signals_note_step(void);
void signals_note_work(bool is_under_way);

#endif
