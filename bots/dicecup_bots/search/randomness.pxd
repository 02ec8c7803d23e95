from dicecup_protocol.games.rules cimport Rules, scramble

# SplitMix64, scaled to the bound; the bias is below one in a million.
cdef inline int random_below(unsigned long long* state, int bound) noexcept nogil:
    state[0] += 0x9E3779B97F4A7C15ULL
    return (scramble(state[0]) >> 32) * bound >> 32

cdef inline int outcome_of(int ticket, Rules rules) noexcept nogil:
    cdef int outcome = 0
    while ticket >= rules.weights[outcome]:
        ticket -= rules.weights[outcome]
        outcome += 1
    return outcome

cdef inline int random_outcome(unsigned long long* state, Rules rules) noexcept nogil:
    return outcome_of(random_below(state, rules.total_weight), rules)
