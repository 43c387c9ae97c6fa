#include "dist/exchange.h"

#include <string.h>

#include "dist/blocks.h"

// This rank's part in the journey of some tiles.
typedef struct {
    receipt arrived;
    char *wire;  // the tiles, or this rank's terms; NULL on a hub that sends nothing
    char *terms; // of a collection: those of each child
    size_t bytes;
    int children;
    bool is_hub, in_rim;
    const kernel_table *kernels;
} parcel;

struct shipped_tile {
    range rows, cols;
    parcel *parcel;
    size_t offset;
    shipped_tile *next;
    matrix_part part;
};

// ---- Sorting tiles into parcels ----

// What is known of a parcel before it has memory. Its rim is in the scratch of sets.
typedef struct {
    int hub;
    size_t bytes;
    parcel *parcel;
} parcel_draft;

typedef struct {
    parcel_draft *drafts;
    rank_set *rims;
    size_t count;
    shipped_tile **end;
} sorting;

// The draft for the hub and for the rim after the last draft's, which is new unless one matches.
static parcel_draft *draft_for(exchange *x, sorting *s, int hub) {
    const size_t words = words_for(x->job->net->size);
    const rank_set *rim = s->rims + s->count * words;
    for (size_t i = s->count; i-- > 0 && !x->job->options.per_tile;)
        if (s->drafts[i].hub == hub && memcmp(s->rims + i * words, rim, words * sizeof *rim) == 0)
            return &s->drafts[i];
    s->drafts[s->count] = (parcel_draft){hub, 0, (parcel *)buffer_take(&x->memory, sizeof(parcel))};
    return &s->drafts[s->count++];
}

static void sort_tile(exchange *x, sorting *s, const shipment *what, range rows, range cols) {
    dist_job *job = x->job;
    const size_t words = words_for(job->net->size);
    s->drafts = scratch_for(job, PARCEL_SCRATCH, (s->count + 1) * sizeof *s->drafts);
    s->rims = scratch_for(job, SET_SCRATCH, (s->count + 1) * words * sizeof *s->rims);
    if (!s->drafts || !s->rims)
        return;
    rank_set *rim = memset(s->rims + s->count * words, 0, words * sizeof *rim);
    const int hub = what->route(what->argument, rows, cols, rim);
    if (hub == job->net->rank ? count_ranks(rim, job->net->size) == 0
                              : !has_rank(rim, job->net->rank))
        return;

    const matrix_part part = rows.first == cols.first ? what->part : PART_ALL;
    parcel_draft *draft = draft_for(x, s, hub);
    shipped_tile *tile = (shipped_tile *)buffer_take(&x->memory, sizeof *tile);
    if (tile) {
        *tile = (shipped_tile){rows, cols, draft->parcel, draft->bytes, NULL, part};
        *s->end = tile;
        s->end = &tile->next;
    }
    draft->bytes += wire_bytes(x->kernels, rows.count, cols.count, part);
    x->entries += (double)rows.count * (double)cols.count;
}

static sorting sort_tiles(exchange *x, const shipment *s) {
    exchange_settle(x);
    buffer_empty(&x->memory);
    *x = (exchange){.job = x->job, .memory = x->memory, .hub = s->hub, .kernels = s->of->kernels};
    sorting sorted = {.end = &x->tiles};
    for (range cols = first_tile(s->col_cuts, s->cols); cols.count > 0;
         cols = next_tile(s->col_cuts, s->cols, cols)) {
        const range in_part = common(s->rows, rows_in_part(s->part, end_of(s->rows), cols));
        for (range rows = first_tile(s->row_cuts, in_part); rows.count > 0;
             rows = next_tile(s->row_cuts, in_part, rows))
            sort_tile(x, &sorted, s, rows, cols);
    }
    return sorted;
}

// ---- Messages ----

// This rank's neighbours in the tree of a parcel.
typedef struct {
    int parent; // -1 at the hub
    const int *children;
    int child_count;
} neighbours;

static neighbours neighbours_in(dist_job *job, const rank_set *rim, int hub) {
    const int ranks = job->net->size;
    int *members = scratch_for(job, MEMBER_SCRATCH, (size_t)ranks * sizeof *members);
    if (!members)
        return (neighbours){-1, NULL, 0};
    const int count = list_members(rim, ranks, hub, members);
    int own = 0;
    while (members[own] != job->net->rank)
        own++;
    neighbours near = {own > 0 ? members[parent_of(job->options.tree, own)] : -1, members, 0};
    for (int place = own + 1; place < count; place++)
        if (parent_of(job->options.tree, place) == own)
            members[near.child_count++] = members[place];
    return near;
}

static char *terms_of(const parcel *p, int child) {
    return p->terms ? p->terms + (size_t)child * p->bytes : NULL;
}

// Always in the children's order, whichever arrived first.
static void add_children(void *argument) {
    const parcel *p = argument;
    const int64_t entries = (int64_t)p->bytes / p->kernels->element_size;
    for (int child = 0; child < p->children; child++) {
        const matrix terms = dense_view(terms_of(p, child), entries, 1, p->kernels, false);
        move_to_wire(p->wire, &terms, PART_ALL, true);
    }
}

static void receive(exchange *x, parcel *p, int from, char *data) {
    transfer(
        x->job, &x->memory,
        (message){
            .kind = RECEIVE, .peer = from, .data = data, .bytes = p->bytes, .done = &p->arrived});
}

static void pass_on(exchange *x, parcel *p, int to, void (*prepare)(void *)) {
    transfer(x->job, &x->memory,
             (message){.kind = SEND,
                       .peer = to,
                       .data = p->wire,
                       .bytes = p->bytes,
                       .done = &x->sent,
                       .after = &p->arrived,
                       .prepare = prepare,
                       .argument = p});
}

static void place_parcel(exchange *x, parcel *p, neighbours near, bool collecting) {
    const bool has_wire = near.parent >= 0 || (!collecting && near.child_count > 0);
    p->children = collecting ? near.child_count : 0;
    p->is_hub = near.parent < 0;
    p->wire = has_wire ? buffer_take(&x->memory, p->bytes) : NULL;
    p->terms = buffer_take(&x->memory, (size_t)p->children * p->bytes);
}

static void send_parcel(exchange *x, parcel *p, neighbours near, bool collecting) {
    if (collecting) {
        for (int child = 0; child < near.child_count; child++)
            receive(x, p, near.children[child], terms_of(p, child));
        if (near.parent >= 0)
            pass_on(x, p, near.parent, add_children);
    } else {
        if (near.parent >= 0)
            receive(x, p, near.parent, p->wire);
        for (int child = 0; child < near.child_count; child++)
            pass_on(x, p, near.children[child], NULL);
    }
}

typedef enum { PLACE_PARCELS, SEND_PARCELS } parcel_stage;

static void handle_parcels(exchange *x, const sorting *s, bool collecting, parcel_stage stage) {
    dist_job *job = x->job;
    for (size_t i = 0; i < s->count && !job->out_of_memory; i++) {
        const rank_set *rim = s->rims + i * words_for(job->net->size);
        const neighbours near = neighbours_in(job, rim, s->drafts[i].hub);
        parcel fresh = {.bytes = s->drafts[i].bytes,
                        .in_rim = has_rank(rim, job->net->rank),
                        .kernels = x->kernels};
        parcel *p = job->rehearsing ? &fresh : s->drafts[i].parcel;
        if (stage == PLACE_PARCELS) {
            *p = fresh;
            place_parcel(x, p, near, collecting);
        } else {
            send_parcel(x, p, near, collecting);
        }
    }
}

static void await_parcels(exchange *x, bool only_at_hub) {
    for (const shipped_tile *t = x->tiles; t; t = t->next)
        if (t->offset == 0 && (t->parcel->is_hub || !only_at_hub))
            job_await(x->job, &t->parcel->arrived);
}

// ---- Moving tiles ----

typedef struct tile_moves tile_moves;
struct tile_moves {
    const exchange *exchange;
    const piece_list *rim;
    void (*move)(const tile_moves *self, const shipped_tile *t);
};

static operand at_hub(const tile_moves *m, const shipped_tile *t) {
    return part_of(piece_with(m->exchange->hub, t->rows.first, t->cols.first), t->rows, t->cols);
}

static void load_copy(const tile_moves *m, const shipped_tile *t) {
    if (t->parcel->is_hub && t->parcel->wire) {
        const operand source = at_hub(m, t);
        move_to_wire(t->parcel->wire + t->offset, &source.view, t->part, false);
    }
}

static void unload_copy(const tile_moves *m, const shipped_tile *t) {
    for (const piece *p = m->rim->of; t->parcel->in_rim && p < m->rim->of + m->rim->count; p++) {
        if (!has_entry(p, t->rows.first, t->cols.first))
            continue;
        const operand target = part_of(p, t->rows, t->cols);
        const operand source = t->parcel->is_hub ? at_hub(m, t) : target;
        if (!t->parcel->is_hub)
            move_from_wire(&target, t->parcel->wire + t->offset, t->part, false);
        else if (source.view.data != target.view.data)
            move_block(&target, &source.view, t->part, false);
    }
}

static void load_terms(const tile_moves *m, const shipped_tile *t) {
    bool adds = false;
    for (const piece *p = m->rim->of; t->parcel->in_rim && p < m->rim->of + m->rim->count; p++) {
        if (!has_entry(p, t->rows.first, t->cols.first))
            continue;
        const operand term = part_of(p, t->rows, t->cols);
        const operand sum = t->parcel->is_hub ? at_hub(m, t) : term;
        if (!t->parcel->is_hub)
            move_to_wire(t->parcel->wire + t->offset, &term.view, t->part, adds);
        else if (sum.view.data != term.view.data)
            move_block(&sum, &term.view, t->part, true);
        adds = true;
    }
}

static void unload_terms(const tile_moves *m, const shipped_tile *t) {
    for (int child = 0; t->parcel->is_hub && child < t->parcel->children; child++) {
        const operand sum = at_hub(m, t);
        move_from_wire(&sum, terms_of(t->parcel, child) + t->offset, t->part, true);
    }
}

// Workers take runs of tiles, which lie together in memory.
static void move_own_tiles(const void *argument, worker *w) {
    const tile_moves *m = argument;
    const double each = m->exchange->entries / w->count;
    double before = 0;
    for (const shipped_tile *t = m->exchange->tiles; t; t = t->next) {
        if ((int)(before / each) == w->index) {
            m->move(m, t);
            step_done(w);
        }
        before += (double)t->rows.count * (double)t->cols.count;
    }
}

static void move_tiles(tile_moves moves) {
    const exchange *x = moves.exchange;
    share_out(x->job, FLOPS_PER_COPY * x->entries, move_own_tiles, &moves);
}

// ---- Exchanges ----

exchange new_exchange(dist_job *job) {
    return (exchange){.job = job, .memory = new_buffer(job)};
}

void spread_start(exchange *x, const shipment *s) {
    const sorting sorted = sort_tiles(x, s);
    handle_parcels(x, &sorted, false, PLACE_PARCELS);
    move_tiles((tile_moves){x, NULL, load_copy});
    handle_parcels(x, &sorted, false, SEND_PARCELS);
}

void spread_finish(exchange *x, const piece_list *rim) {
    await_parcels(x, false);
    move_tiles((tile_moves){x, rim, unload_copy});
}

void collect_start(exchange *x, const shipment *s, const piece_list *rim) {
    const sorting sorted = sort_tiles(x, s);
    handle_parcels(x, &sorted, true, PLACE_PARCELS);
    move_tiles((tile_moves){x, rim, load_terms});
    handle_parcels(x, &sorted, true, SEND_PARCELS);
}

void collect_finish(exchange *x) {
    await_parcels(x, true);
    move_tiles((tile_moves){x, NULL, unload_terms});
}

void exchange_settle(exchange *x) {
    job_await(x->job, &x->sent);
}
