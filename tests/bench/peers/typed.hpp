/* A problem with its element type restored, for the peers' templates. */
#ifndef BENCH_PEERS_TYPED_HPP
#define BENCH_PEERS_TYPED_HPP

#include "../contestant.h"

#include <exception>
#include <string>

#ifdef __CUDACC__
#define ANYWHERE __host__ __device__
#else
#define ANYWHERE
#endif

template <class T>
struct below {
    T pivot;
    ANYWHERE bool operator()(T x) const
    {
        return x < pivot;
    }
};

template <class T>
struct typed {
    using type = T;
    const T *in, *end;
    T *out;
    T needle;
    below<T> keep;
    T &sum;
};

/* Calls body(typed<T>) and turns an exception into a message. */
template <class Body>
const char *with_type(const problem *p, answer *a, Body body)
{
    try {
#define CALL_TYPED(name, T)                                                                                    \
    if (p->type == ELEMENT_##name) {                                                                           \
        const T *in = static_cast<const T *>(p->in);                                                           \
        body(typed<T>{in, in + p->n, static_cast<T *>(p->out), p->needle.name, {p->pivot.name}, a->sum.name}); \
    }
        ELEMENTS(CALL_TYPED)
#undef CALL_TYPED
        return nullptr;
    } catch (const std::exception &error) {
        static std::string message;
        message = error.what();
        return message.c_str();
    }
}

#endif
