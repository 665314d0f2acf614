/* A plan holds one call's arguments, checked and lowered to a graph of expressions, and the steps that compute with
 * them. Each step is one primitive.
 *
 * Any step can fail before it starts, so an algorithm that works in place changes its data in the last step only.
 *
 * The first error sticks. After it every builder still returns something of the right form, so that a planner reads
 * straight through and its caller looks at the status once.
 *
 * A planner only appends nodes and steps, so one planner can call another at any point. */
#ifndef IMPEL_CORE_PLAN_H
#define IMPEL_CORE_PLAN_H

#include "core/plan/deferred_checks.h"
#include "core/range/node.h"

/* The memory behind a MEMORY or ADDRESS node is `count` pieces of `width` bytes, the node's stride apart. */
typedef struct memory_use {
    size_t count; /* It is 0 for a node that touches no memory. */
    size_t width;
    const char *argument;
    memory_owner *owner;
    const impel_expr *through; /* The memory is reached through these indices, if there are any. */
    /* If the memory lies under axes, this is their GATHER, and the call uses that many of its positions. The pieces are
     * then all that lie between the lowest and the highest element. */
    const impel_expr *laid_out;
    size_t positions;
    bool writable;
    bool reads;
    bool writes;
    bool partly;    /* Some pieces may stay unwritten. */
    bool compacted; /* Only as many leading pieces are written as the report's `produced` says. */
    bool result;    /* It is one small element, which needs no staging. */
    bool temporary; /* It is scratch, allocated when the plan runs. */
    bool moved;     /* Its position 0 has been moved to the start of a window. */
    bool is_alias;  /* An earlier node names the same memory, and stands for it in checks and in the copy back. */
    /* The node lies within this temporary, if any. Until that is allocated, the node's `data` is an offset. */
    const struct plan_expr *base;
} memory_use;

/* This is a node as core sees it. A backend sees only `expr`. */
typedef struct plan_expr {
    impel_expr expr;
    memory_use use;
} plan_expr;

/* Only core knows this kind of target. Its `data` is a mapped_node, and its args are the columns that the function's
 * results go to. */
enum { EXPR_MAPPED_TARGET = 64 };

#define STEP_KIND(KIND, name, task) STEP_##KIND,
typedef enum step_kind { IMPEL_PRIMITIVES(STEP_KIND) } step_kind;

#define STEP_TASK(KIND, name, task) task name;
typedef struct planned_step {
    step_kind kind;
    /* It is NULL, or a temporary's u64 that an earlier step stores. The task then runs over that many positions, which
     * are at most its n. The host skips the step if there are none. For a sort it only saves work: the planner fills
     * the rest of the keys with the greatest value, for a device that has to sort them all. */
    const impel_expr *length;
    union {
        size_t n; /* Every task that can have such a length starts with its n. */
        IMPEL_PRIMITIVES(STEP_TASK)
    };
} planned_step;

/* prefix.h explains this. */
typedef struct planned_prefixes {
    size_t ranges; /* This many of the call's ranges are prefixes. The other members have no meaning if it is 0. */
    size_t bound;
    const impel_expr *offsets; /* It is a temporary that holds 0 and the count. */
    const impel_expr *is_empty;
    bool followed; /* The steps stop at the count. */
} planned_prefixes;

enum { PLAN_STEPS = 40, PLAN_LINKS = 3 * IMPEL_MAX_EXPRESSIONS, PLAN_CONSTANT_BYTES = 6 * IMPEL_MAX_ELEMENT_SIZE };

enum { PLAN_SCRATCH_BYTES = 16 << 10 };

typedef struct plan {
    bool owned;     /* It is its thread's own plan, which lasts until the thread ends. */
    bool in_use;    /* A call has taken it. */
    bool on_device; /* The steps will run on a GPU. */
    bool has_temporaries;
    bool started;                /* Its steps have begun to run. */
    struct plan *outer;          /* This is the plan of the call that this one was made within, if any. */
    struct allocation *borrowed; /* Its job has taken this list from the host's cache of scratch. */
    size_t threshold;            /* It is the policy's threshold, or SIZE_MAX. */
    carried_error error;
    const char *argument; /* Messages name this argument, the one being lowered. */
    deferred_checks checks;
    planned_prefixes prefixes;
    size_t expr_count;
    size_t link_count;
    size_t constant_bytes;
    size_t step_count;
    size_t fallback_step; /* A fallback has the steps from this one on. It is 0 if there is none. */
    size_t fallback_expr; /* It alone uses the nodes from this one on. It is SIZE_MAX if there is none. */
    /* A plan with a reduce_by_index step sets this. It adds the fallback of a task that goes on from `out`. */
    void (*plan_bins_fallback)(struct plan *p, const void *arguments, const impel_reduce_by_index_task *task,
                               const impel_tuple *out);
    /* It is 0 unless a job with staging ran out of memory and changed nothing. It had asked for this many bytes. */
    size_t wanted;
    impel_window *window; /* If it is set, the only step is whole, and its memory is that of this window. */
    int depth;
    plan_expr spare; /* Builders return this node once the plan is full. */
    plan_expr exprs[IMPEL_MAX_EXPRESSIONS];
    const impel_expr *links[PLAN_LINKS];
    _Alignas(IMPEL_MAX_ALIGNMENT) unsigned char constants[PLAN_CONSTANT_BYTES];
    planned_step steps[PLAN_STEPS];
    planned_step dropped; /* It takes the steps that never run. */
    /* A call on the host takes its scratch from here while that lasts, so a short one needs neither a lock nor the
     * heap. */
    _Alignas(IMPEL_MAX_ALIGNMENT) unsigned char scratch[PLAN_SCRATCH_BYTES];
} plan;

/* Returns an empty plan, or NULL if there is no memory. A plan is too large for a small stack, so each thread keeps one
 * on the heap, and only a call made within another call allocates. */
plan *plan_take(void);
void plan_return(plan *p);

/* Makes every call allocate its plan, in code that may be unloaded. Each load would otherwise leave behind one of the
 * process's few thread keys, and the plans of the threads that are still alive. Call it before the first plan. */
void plans_expect_unloading(void);

/* Records a failure of the argument that is being lowered, unless the plan has failed already. */
void plan_fail(plan *p, impel_status status, const char *format, ...) IMPEL_PRINTF_(3, 4) RARELY_CALLED;

/* Appends a step, whose task the caller assigns as a whole. The caller lowers what the task needs first, because
 * lowering may append steps that must run earlier. */
planned_step *plan_step(plan *p, step_kind kind);

/* Does the same if `runs` is true. Otherwise it returns a step that is not part of the plan, so that a planner can
 * treat an empty input like any other. */
static inline planned_step *plan_step_if(plan *p, bool runs, step_kind kind)
{
    return runs ? plan_step(p, kind) : &p->dropped;
}

/* Makes the rest of the plan the fallback of its latest step. That rest runs, and gets its temporaries, only if the
 * step leaves its task undone. */
static inline void plan_fallback(plan *p)
{
    p->fallback_step = p->step_count;
    p->fallback_expr = p->expr_count;
}

static inline const plan_expr *plan_expr_of(const impel_expr *e)
{
    return (const plan_expr *)e;
}

/* Returns one of the plan's nodes in a form that can be changed. */
static inline plan_expr *plan_edit_expr(plan *p, const impel_expr *e)
{
    return e == &p->spare.expr ? &p->spare : &p->exprs[e->id];
}

#endif
