from dicecup_protocol.games.kernel.kernel cimport Kernel, scramble

# SplitMix64, scaled to the bound; the bias is below one in a million.
cdef inline int random_below(unsigned long long* state, int bound) noexcept nogil:
    state[0] += 0x9E3779B97F4A7C15ULL
    return (scramble(state[0]) >> 32) * bound >> 32

cdef inline int outcome_of(int ticket, Kernel kernel) noexcept nogil:
    cdef int outcome = 0
    while ticket >= kernel.weights[outcome]:
        ticket -= kernel.weights[outcome]
        outcome += 1
    return outcome

cdef inline int random_outcome(unsigned long long* state, Kernel kernel) noexcept nogil:
    return outcome_of(random_below(state, kernel.total_weight), kernel)
