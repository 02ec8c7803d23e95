# ASCII text, built without Python objects: the arena writes a move and a position for every legal play of every turn.
cdef enum:
    TEXT_LETTERS = 2048
    LONGEST_ENTRY = 100  # of a play in JSON, whose move is at most four steps like "bar/24* "

cdef struct Text:
    char letters[TEXT_LETTERS]
    int length

cdef inline void append(Text* text, int letter) noexcept:
    text.letters[text.length] = letter
    text.length += 1

cdef inline void append_all(Text* text, bytes letters) noexcept:
    cdef int letter
    for letter in letters:
        append(text, letter)

cdef inline str finish(Text* text):
    return text.letters[:text.length].decode("ascii")
