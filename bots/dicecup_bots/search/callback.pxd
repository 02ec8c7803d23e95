cimport cython
from dicecup_bots.search.evaluator cimport Candidate, Evaluator, is_drawn
from dicecup_protocol.games.kernel.kernel cimport Kernel, State

@cython.final
cdef class CallbackEvaluator(Evaluator):
    cdef object values_of

    cdef void ask(self, State* afters, Candidate* candidates, int count) noexcept with gil
