# Short ASCII text, built without Python objects: the arena writes two strings for every legal play of every turn.
cdef struct Text:
    char letters[48]  # the longest play is four steps like "bar/24* "
    int length

cdef inline void append(Text* text, int letter) noexcept:
    text.letters[text.length] = letter
    text.length += 1

cdef inline str finish(Text* text):
    return text.letters[:text.length].decode("ascii")
