/* One key through an overwrite, the growth of its row, a change of generation and abandonment.
 *
 * Memory is the log of the single writer's stores. A load may return any store to its place that
 * is not older than what the reader has synchronized with, or has already loaded from there. So
 * both sides reorder freely, except where a release store meets an acquire load. The mailbox and
 * the server's reply go through the kernel, which always orders.
 *
 * -DFAULT=NAME plants one of these faults: */
#define SLOT_RELEASE 1
#define SLOT_ACQUIRE 2
#define ROW_RELEASE 3
#define ROW_ACQUIRE 4
#define STATE_RELEASE 5
#define STATE_ACQUIRE 6
#define SUPERSEDE_BEFORE_POST 7
#define REPLY_BEFORE_ABANDON 8
#ifndef FAULT
#define FAULT 0
#endif

/* The places. Generations, rows and values count from 1, and zero is fresh memory. */
#define REPLY 0 /* the newest version that the server has acknowledged */
#define MAILBOX 1
#define STATE(generation) (1 + generation)
#define ROW(generation) (3 + generation)
#define SLOT(row) (5 + row)
#define VALUE(version) (8 + version)
#define PLACES 13

#define LIVE 1
#define SUPERSEDED 2
#define ABANDONED 3

#define STORES 24
typedef Store { byte place; byte content; bool release }
Store log[STORES];
byte newest; /* log[0] stands for the zero that every place starts with */
bool abandoning;

inline append(to, what, ordered) {
    d_step {
        newest++;
        log[newest].place = to;
        log[newest].content = what;
        log[newest].release = ordered
    }
}

/* The writer may die before any store. */
inline store(to, what, ordered) {
    if
    :: append(to, what, ordered)
    :: goto dead
    fi
}

inline load(from, result, ordered) {
    atomic {
        at = newest;
        do
        :: at > 0 && log[at].place != from -> at--
        :: at > synchronized && at > loaded[from] && log[at].place == from -> at--
        :: at == 0 || log[at].place == from -> break
        od;
        result = log[at].content;
        loaded[from] = at;
        if
        :: ordered && log[at].release && at > synchronized -> synchronized = at
        :: else
        fi;
        at = 0
    }
}

proctype writer() {
    /* An overwrite. */
    store(VALUE(2), 2, false);
    store(SLOT(1), 2, FAULT != SLOT_RELEASE);
    store(REPLY, 2, true);

    /* The row grows, and the next value goes to the new row only. */
    store(SLOT(2), 2, false);
    store(ROW(1), 2, FAULT != ROW_RELEASE);
    store(VALUE(3), 3, false);
    store(SLOT(2), 3, FAULT != SLOT_RELEASE);
    store(REPLY, 3, true);

    /* The next value goes to a draft. */
    store(STATE(2), LIVE, false);
    store(ROW(2), 3, false);
    store(VALUE(4), 4, false);
    store(SLOT(3), 4, false);
#if FAULT == SUPERSEDE_BEFORE_POST
    store(STATE(1), SUPERSEDED, true);
#endif
    store(MAILBOX, 2, true);
    store(STATE(1), SUPERSEDED, FAULT != STATE_RELEASE);
    store(REPLY, 4, true);

    /* The last value fits nowhere. */
    abandoning = true;
#if FAULT == REPLY_BEFORE_ABANDON
    store(REPLY, 5, true);
#endif
    store(STATE(2), ABANDONED, FAULT != STATE_RELEASE);
    store(MAILBOX, 0, true);
    store(REPLY, 5, true);
dead:
    skip
}

/* Readers write nothing, so one stands for any number. It has no statement that can block. */
proctype reader() {
    byte loaded[PLACES];
    byte synchronized = 5, generation = 1; /* it has attached */
    byte at, gets, promised, previous, state, link, version;
    do
    :: gets == 2 -> break
    :: else ->
        gets++;
        load(REPLY, promised, true);
follow:
        load(STATE(generation), state, FAULT != STATE_ACQUIRE);
        if
        :: state == LIVE
        :: state == SUPERSEDED ->
            load(MAILBOX, link, true);
            if
            :: link > generation -> generation = link; goto follow
            :: else -> assert(abandoning); break
            fi
        :: else -> assert(state == ABANDONED); break
        fi;

        load(ROW(generation), link, FAULT != ROW_ACQUIRE);
        assert(link != 0);
        load(SLOT(link), link, FAULT != SLOT_ACQUIRE);
        assert(link != 0);
        load(VALUE(link), version, false);
        assert(version == link);     /* whole */
        assert(version >= promised); /* not outdated */
        assert(version >= previous); /* never going back */
        previous = version
    od
}

init {
    atomic {
        append(VALUE(1), 1, false);
        append(SLOT(1), 1, false);
        append(ROW(1), 1, false);
        append(STATE(1), LIVE, false);
        append(MAILBOX, 1, true);
        run writer();
        run reader()
    }
}
