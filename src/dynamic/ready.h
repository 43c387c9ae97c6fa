// A queue of ready tasks, by priority and then by rank: a pairing heap (Fredman, Sedgewick, Sleator
// and Tarjan). NULL is empty.
#ifndef DYNAMIC_READY_H
#define DYNAMIC_READY_H

#include "dynamic/task.h"

static inline task *ready_meld(task *a, task *b) {
    if (!a || !b)
        return a ? a : b;
    const bool a_leads = a->priority != b->priority ? a->priority > b->priority : a->rank < b->rank;
    task *root = a_leads ? a : b;
    task *other = a_leads ? b : a;
    other->sibling = root->child;
    root->child = other;
    return root;
}

static inline void ready_push(task **queue, task *t) {
    t->child = NULL;
    *queue = ready_meld(*queue, t);
}

// The queue is not empty. The children of its root are melded in pairs, and then from the last.
static inline task *ready_pop(task **queue) {
    task *root = *queue;
    task *pairs = NULL;
    for (task *a = root->child, *rest = NULL; a; a = rest) {
        rest = a->sibling ? a->sibling->sibling : NULL;
        task *pair = ready_meld(a, a->sibling);
        pair->sibling = pairs;
        pairs = pair;
    }
    *queue = NULL;
    for (task *rest = NULL; pairs; pairs = rest) {
        rest = pairs->sibling;
        *queue = ready_meld(*queue, pairs);
    }
    return root;
}

#endif
