// Lanes that have parted from the running ones wait in a list, in the order of their places. Lanes at
// one place share an entry, so the list never has more than LANES. Its head is kept apart, in
// hardware registers: a branch that joins again soon needs no more.

#define STOPPED INT_MAX

typedef struct {
    int place, lanes; // a bit for each lane
} Party;

typedef struct {
    Party head; // at STOPPED if nobody waits
    int others; // how many parties the array holds, the lowest place last
} Waiting;

INLINE void wait_in(Waiting *list, Party *array, Party party) {
    if (party.place == list->head.place) {
        list->head.lanes |= party.lanes;
    } else if (party.place < list->head.place) {
        if (list->head.place != STOPPED) array[list->others++] = list->head;
        list->head = party;
    } else {
        int at = list->others;
#pragma nounroll
        while (at > 0 && array[at - 1].place < party.place) at--;
        if (at > 0 && array[at - 1].place == party.place) {
            array[at - 1].lanes |= party.lanes;
            return;
        }
#pragma nounroll
        for (int i = list->others++; i > at; i--) array[i] = array[i - 1];
        array[at] = party;
    }
}

INLINE Party stop_waiting(Waiting *list, Party *array) {
    const Party first = list->head;
    list->head.place = STOPPED;
    if (list->others > 0) list->head = array[--list->others];
    return first;
}

// Gives the lanes at the lowest place of all, given those that have just moved.
INLINE Party next_to_run(Waiting *list, Party *array, Party moved) {
    if (moved.lanes != 0 && moved.place < list->head.place) return moved;
    Party first = stop_waiting(list, array);
    if (moved.place == first.place) first.lanes |= moved.lanes;
    else if (moved.lanes != 0) wait_in(list, array, moved);
    return first;
}
