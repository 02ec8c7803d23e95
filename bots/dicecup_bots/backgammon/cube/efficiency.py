"""The cube's efficiency with our network, by the class of position. scripts/fit_cube_efficiency.py fits them."""

# In the order of the classes in lookahead.pxd.
EFFICIENCIES = {
    "contact": 0.78,
    "contact, with checkers off": 0.80,
    "race": 0.76,
    "bear-off": 0.73,
    "at most 8 checkers": 0.60,
    "at most 4 checkers": 0.29,
    "at most 2 checkers": 0.03,
}
