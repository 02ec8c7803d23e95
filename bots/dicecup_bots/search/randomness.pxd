from dicecup_protocol.games.rules cimport Rules

# SplitMix64 (Steele, Lea and Flood 2014), scaled to the bound; the bias is below one in a million.
cdef inline int random_below(unsigned long long* state, int bound) noexcept nogil:
    state[0] += 0x9E3779B97F4A7C15ULL
    cdef unsigned long long bits = (state[0] ^ state[0] >> 30) * 0xBF58476D1CE4E5B9ULL
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EBULL
    return ((bits ^ bits >> 31) >> 32) * bound >> 32

cdef inline int random_outcome(unsigned long long* state, Rules rules) noexcept nogil:
    cdef int ticket = random_below(state, rules.total_weight), outcome = 0
    while ticket >= rules.weights[outcome]:
        ticket -= rules.weights[outcome]
        outcome += 1
    return outcome
