"""The cube's efficiency with our network, by the class of position. scripts/fit_cube_efficiency.py fits them."""

# In the order of the classes in lookahead.pxd.
EFFICIENCIES = {
    "contact": 0.68,
    "contact, with checkers off": 0.68,
    "race": 0.66,
    "bear-off": 0.6,
    "at most 8 checkers": 0.6,
    "at most 4 checkers": 0.5,
    "at most 2 checkers": 0.2,
}
